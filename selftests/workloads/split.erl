% SPDX-License-Identifier: GPL-2.0-only
% Spends 60, 30 and 10 percent of its time in three functions.
% Usage: erl -noshell -run split main SECONDS
-module(split).
-export([main/1]).

sixty(0, X) -> X;
sixty(N, X) -> sixty(N - 1, (X * 31 + N) band 16#fffffff).

thirty(0, X) -> X;
thirty(N, X) -> thirty(N - 1, (X * 31 + N) band 16#fffffff).

ten(0, X) -> X;
ten(N, X) -> ten(N - 1, (X * 31 + N) band 16#fffffff).

until(End, X) ->
    case erlang:monotonic_time(millisecond) < End of
        true -> until(End, ten(100000, thirty(300000, sixty(600000, X))));
        false -> halt(0)
    end.

main([Seconds]) ->
    until(erlang:monotonic_time(millisecond) + 1000 * list_to_integer(Seconds), 1).
