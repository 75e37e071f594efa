% SPDX-License-Identifier: GPL-2.0-only
% Spends 60, 30 and 10 percent of its time in three functions.
% Usage: erl -noshell -run split main CPU_SECONDS
-module(split).
-export([main/1]).

% Each waits for the one before, so a turn's cost does not depend on where its loop lies.
-define(MIX(X), ((X * 31 + N) band 16#fffffff)).

sixty(0, X) -> X;
sixty(N, X) -> sixty(N - 1, ?MIX(?MIX(?MIX(X)))).

thirty(0, X) -> X;
thirty(N, X) -> thirty(N - 1, ?MIX(?MIX(?MIX(X)))).

ten(0, X) -> X;
ten(N, X) -> ten(N - 1, ?MIX(?MIX(?MIX(X)))).

cpu_milliseconds() -> element(1, statistics(runtime)).

% Rounds vary, or they could keep step with the sampling.
until(End, X) ->
    N = 20000 + rand:uniform(40000),
    case cpu_milliseconds() < End of
        true -> until(End, ten(N, thirty(3 * N, sixty(6 * N, X))));
        false -> halt(0)
    end.

main([Seconds]) ->
    until(cpu_milliseconds() + 1000 * list_to_integer(Seconds), 1).
