# SPDX-License-Identifier: GPL-2.0-only
# Spends 60, 30 and 10 percent of its time in three functions.
# Usage: julia split.jl [SECONDS], to work for that much CPU time
#
# The three take turns by the CPU clock, because an emulator or a busy machine
# runs equal loops at unequal speeds.

@noinline function sixty(x, turns)
    for i in 1:turns x = xor(x * 31, x >> 3) + i end
    x
end

@noinline function thirty(x, turns)
    for i in 1:turns x = xor(x * 33, x >> 3) + i end
    x
end

@noinline function ten(x, turns)
    for i in 1:turns x = xor(x * 17, x >> 3) + i end
    x
end

# This thread's time, since the threads of the linear algebra library spin at first.
function cpu_seconds()
    CLOCK_THREAD_CPUTIME_ID = 3
    time = Ref{NTuple{2,Clong}}()
    ccall(:clock_gettime, Cint, (Cint, Ref{NTuple{2,Clong}}), CLOCK_THREAD_CPUTIME_ID, time)
    time[][1] + time[][2] / 1e9
end

# Returns the result of the work, or the compiler could leave out the calls.
function main(seconds)
    used60 = used30 = used10 = 0.0
    x = 1
    turns = 1_000_000
    while used60 + used30 + used10 < seconds
        start = cpu_seconds()
        if used60 / 6 <= min(used30 / 3, used10)
            x = sixty(x, turns)
            used60 += cpu_seconds() - start
        elseif used30 / 3 <= used10
            x = thirty(x, turns)
            used30 += cpu_seconds() - start
        else
            x = ten(x, turns)
            used10 += cpu_seconds() - start
        end
        # Turns vary, or they could keep step with the sampling.
        turns = turns < 4_000_000 ? turns + 270_000 : 2_000_000
    end
    x
end

main(isempty(ARGS) ? 3.0 : parse(Float64, ARGS[1]))
