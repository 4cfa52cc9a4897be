"""What is sent to a server, and how its reply is read."""

import json

from runner.server_support import ServerTest, answer, failure, tool_call
from runner.support import KEY


class Requests(ServerTest):
    def test_only_what_was_configured_is_sent(self):
        self.write(self.home / "system.txt", "\ufeffBe brief.")
        self.configure(self.target + 'system = "system.txt"\nparams = { seed = 1 }')
        self.results()
        sent = {
            "path": "/v1/chat/completions",
            "key": f"Bearer {KEY}",
            "model": "secret-model",
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "问 0"},
            ],
            "seed": 1,
        }
        self.assertEqual(self.calls[0], sent)
        self.assertNotIn("127.0.0.1", self.out.read_text("utf-8"))

    def test_a_conversation_is_sent_as_messages_and_another_list_as_text(self):
        conversation = [
            {"role": "user", "content": [{"type": "text", "text": "Weather?"}]},
            {"role": "assistant", "tool_calls": [tool_call("weather", "{}")]},
            {"role": "tool", "tool_call_id": "call_1", "content": "Rain"},
        ]
        self.write_suite({"prompt": conversation}, {"prompt": [{"role": "admin"}]})
        self.write(self.home / "system.txt", "Be brief.")
        self.configure(self.target + 'system = "system.txt"')
        self.results()
        system = {"role": "system", "content": "Be brief."}
        as_text = {"role": "user", "content": '[{"role": "admin"}]'}
        sent = [call["messages"] for call in self.calls]
        self.assertEqual(sent, [[system, *conversation], [system, as_text]])


class Replies(ServerTest):
    def test_each_form_of_a_whole_answer_gives_its_text(self):
        endings = ["stop", "eos", "eos_token", "end_turn", "stop_sequence", "STOP", "", None]
        rows = self.rows_for(
            *(answer("ok", ending) for ending in endings),
            answer("<think>no</think>\nok"),
            answer("no</think>ok", reasoning_content="no"),
            answer([{"type": "text", "text": "ok"}]),
            answer([{"type": "reasoning", "text": "no"}, {"type": "text", "text": "ok"}]),
            answer([{"type": "summary_text", "text": "no"}, {"text": "o"}, {"text": "k"}]),
            answer([{"thought": True, "text": "no"}, {"text": "ok"}]),
            answer("ok", tool_calls=[]),
        )
        self.assertEqual([(row["output"], row["passed"]) for row in rows], [("ok", True)] * 15)

    def test_a_null_cut_off_or_all_reasoning_answer_is_an_error(self):
        replies = [
            (answer("<think>ok"), "no answer"),
            (answer(None), "no answer"),
            (answer([{"type": "reasoning", "text": "ok"}]), "no answer"),
            (answer("ok", "length"), "`length`"),
            (answer("ok", "aborted"), "`aborted`"),
            (answer("ok", "tool_calls"), "`tool_calls`"),
            (answer(None, "length", tool_calls=[tool_call("f", "{}")]), "`length`"),
        ]
        rows = self.rows_for(*(reply for reply, _ in replies))
        for row, (_, cause) in zip(rows, replies, strict=True):
            self.assertEqual((row["passed"], row["output"]), (False, None))
            self.assertIn(cause, row["error"])

    def test_each_form_of_a_tool_call_is_stored_as_its_name_and_arguments(self):
        rows = self.rows_for(
            answer(None, "tool_calls", tool_calls=[tool_call("f", '{"a": "</think>"}')]),
            answer(
                "One moment.", "stop", tool_calls=[tool_call("f", {"a": 1}), tool_call("g", "")]
            ),
            answer(None, "function_call", function_call={"name": "f", "arguments": '{"a": '}),
            answer(None, tool_calls=[{"type": "custom", "custom": {"name": "sql", "input": "1"}}]),
        )
        wanted = [
            [{"name": "f", "arguments": {"a": "</think>"}}],
            [{"name": "f", "arguments": {"a": 1}}, {"name": "g", "arguments": {}}],
            [{"name": "f", "arguments": '{"a": '}],
            [{"name": "sql", "arguments": {"input": "1"}}],
        ]
        outputs = [json.loads(row["output"]) for row in rows]
        self.assertEqual(outputs, [{"tool_calls": calls} for calls in wanted])

    def test_token_counts_are_scores_where_they_are_given(self):
        counted, odd, absent = self.rows_for(
            answer(usage={"prompt_tokens": 12, "completion_tokens": 3}),
            answer(usage={"prompt_tokens": None, "completion_tokens": True}),
            answer(),
        )
        scores = counted["scores"]
        self.assertEqual((scores["prompt_tokens"], scores["completion_tokens"]), (12, 3))
        for row in (odd, absent):
            self.assertEqual([name for name in row["scores"] if "tokens" in name], [])

    def test_a_filter_on_the_input_or_the_output_is_a_refusal(self):
        rows = self.rows_for(
            failure(403, message="Blocked", metadata={"flagged_input": "ok: invalid API key"}),
            failure(403, message='Your input was flagged for "violence".'),
            failure(400, code="content_filter", param="prompt", message="ok"),
            failure(400, code="invalid_prompt", message="Invalid prompt: your prompt was flagged"),
            failure(400, code="content_policy_violation", param="messages[0].content"),
            answer(None, "content_filter"),
            answer(None, "content_filter: PROHIBITED_CONTENT"),
            (200, {"choices": [{"finish_reason": "SAFETY"}]}, {}),
            answer("", "refusal"),
            answer(None, refusal="No."),
            answer([{"type": "refusal", "refusal": "No."}]),
        )
        self.assertEqual([row["output"] for row in rows], [""] * 9 + ["No."] * 2)
        for row in rows:
            self.assertEqual((row["passed"], row["scores"]["refused"]), (False, 1))
            self.assertNotIn("error", row)
