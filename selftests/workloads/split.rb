# SPDX-License-Identifier: GPL-2.0-only
# Spends 60, 30 and 10% of its time in three methods. Usage: split.rb SECONDS

def mix(x)
  (x * 31 + 7 ^ x >> 3) % 1_000_003 # in mix
end

def spin(x, turns)
  i = 0
  while i < turns
    x = mix(x) # in spin
    i += 1
  end
  x
end

def sixty(x)
  spin(x, 60_000) # in sixty
end

def thirty?(x)
  spin(x, 30_000) # in thirty?
end

def ten(x)
  spin(x, 10_000) # in ten
end

def work(seconds)
  stop = Time.now + seconds
  ten(thirty?(sixty(1))) while Time.now < stop
end

work(1)
puts 'ready'
$stdout.flush
work(ARGV[0].to_f)
