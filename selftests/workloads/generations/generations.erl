% SPDX-License-Identifier: GPL-2.0-only
% As Generations.java. No call is a function's last act, so each caller keeps its frame.
% Usage: erl -noshell -run generations main SECONDS

-module(generations).
-export([main/1]).

form(Text, Number) ->
    Source = string:replace(Text, "NNNN", integer_to_list(Number), all),
    {ok, Tokens, _} = erl_scan:string(lists:flatten(Source)),
    {ok, Form} = erl_parse:parse_form(Tokens),
    Form.

load(Number) ->
    Texts = ["-module(generation).",
             "-export([outerNNNN/1]).",
             "leafNNNN(X) -> (X * 31 + (X bsr 3)) band 16#fffffff.",
             "innerNNNN(X) -> leafNNNN(X) bxor leafNNNN(X + 1).",
             "outerNNNN(X) -> innerNNNN(innerNNNN(innerNNNN(X))) + 1."],
    {ok, generation, Binary} = compile:forms([form(Text, Number) || Text <- Texts]),
    {module, generation} = code:load_binary(generation, "generation.erl", Binary),
    erlang:make_fun(generation, list_to_atom("outer" ++ integer_to_list(Number)), 1).

drive0(_, 0) -> ok;
drive0(Code, Turns) -> Code(Turns), drive0(Code, Turns - 1).

drive1(_, 0) -> ok;
drive1(Code, Turns) -> Code(Turns), drive1(Code, Turns - 1).

drive2(_, 0) -> ok;
drive2(Code, Turns) -> Code(Turns), drive2(Code, Turns - 1).

live(Number) ->
    Code = load(Number),
    ok = case Number rem 3 of
             0 -> drive0(Code, 500000);
             1 -> drive1(Code, 500000);
             2 -> drive2(Code, 500000)
         end,
    code:delete(generation),
    code:purge(generation).

% Erlang yields its CPU often, so on a busy machine few generations fit in the time.
until(End, Number) ->
    live(Number),
    (erlang:monotonic_time(millisecond) < End orelse Number < 1060)
        andalso until(End, Number + 1).

main([Seconds]) ->
    until(erlang:monotonic_time(millisecond) + 1000 * list_to_integer(Seconds), 1000),
    halt().
