"""What a server's error means for the run."""

import os
import time
from email.utils import formatdate

from runner.server_support import ServerTest, answer, failure
from runner.support import KEY


class Statuses(ServerTest):
    def test_a_bad_key_model_or_parameter_no_credit_or_a_redirect_stops_the_run_at_once(self):
        for reply in (
            failure(401, message=f"bad key {KEY}"),
            failure(402),
            failure(403, message="Your API key was flagged as leaked."),
            failure(429, type="insufficient_quota", message="See https://platform.openai.com/docs"),
            failure(400, message="Your credit balance is too low to access the Anthropic API."),
            failure(400, code="Arrearage", message="Access denied"),
            failure(429, code="1113", message="余额不足或无可用资源包,请充值。"),
            failure(429, {"Retry-After": "3600"}),
            (404, {"error": "model 'm' not found"}, {}),
            (400, [{"error": {"message": "API key not valid. Please pass another."}}], {}),
            (400, {"error": "Incorrect API key provided"}, {}),
            failure(400, message="Model Not Exist"),
            failure(400, param="temperature"),
            failure(400, message="Unrecognized request argument supplied: seeed"),
            failure(302, {"Location": f"{self.url}/elsewhere"}),
        ):
            with self.subTest(reply):
                self.calls.clear()
                self.script[:] = [reply]
                outcome = self.invoke()
                self.assertStopped(outcome, f"HTTP {reply[0]}")
                self.assertEqual(len(self.calls), 1)
                self.assertEqual(sorted(os.listdir(self.home)), ["run.toml", "suite.jsonl"])
                self.assertNoKey(outcome.err)

    def test_a_web_page_at_a_wrong_address_is_one_line_with_its_title(self):
        page = "<!DOCTYPE html>\n<html><title>Not\n here</title>\n<body><p>Sorry</p></body></html>"
        for status in (200, 404, 405):
            self.script[:] = [(status, page, {})]
            outcome = self.invoke()
            self.assertStopped(outcome, f"`HTTP {status} Not here`. Check `base_url`")
            self.assertNotIn("<", outcome.err)

    def test_a_gateways_error_page_is_retried_and_stored_without_its_markup(self):
        self.script += [(502, "<html><h1>Bad Gateway</h1></html>", {})] * 4
        self.assertEqual(self.results()[0]["error"], "The call failed: `HTTP 502`")

    def test_an_error_that_one_case_causes_never_stops_the_run(self):
        for reply in (
            failure(400, param="messages[0].content", message="Invalid"),
            failure(400, param="max_tokens", code="context_length_exceeded"),
            failure(413),
            failure(429, message="Request too large for m on tokens per min"),
            answer("ok", "length"),
        ):
            self.use_new_out()
            rows = self.rows_for(*[reply] * 6, answer())
            self.assertEqual(["error" in row for row in rows], [True] * 6 + [False])

    def test_a_503_a_529_and_a_429_inside_a_200_are_waited_out(self):
        for reply in (failure(503), failure(529), (200, {"error": {"code": 429}}, {})):
            self.throttle(60, reply)
            self.assertEqual(self.passes(), [True] * 3)


class RetryAfter(ServerTest):
    def test_the_runner_waits_at_least_as_long_as_retry_after_asks(self):
        self.script += [
            failure(429, {"Retry-After": "7"}),
            failure(500, {"retry-after-ms": "2500"}),
            failure(429, {"Retry-After": "0"}),
            failure(408, {"Retry-After": formatdate(time.time() + 100, usegmt=True)}),
        ]
        self.assertEqual(self.passes(), [True] * 3)
        *waits, until_date = self.waits
        self.assertEqual(waits, [7, 2.5, 4])
        self.assertTrue(8 < until_date <= 100)

    def test_a_retry_after_that_makes_no_sense_is_ignored(self):
        for written in (
            "Wed, 21 Oct 99999999999999999999 07:28:00 GMT",
            "Wed, 21 Oct 99999 07:28:00 GMT",
            "Wed, 21 Oct 1971 07:28:00 GMT",
            f"Wed, 21 Oct 2015 {'9' * 400}:28:00 GMT",
            "soon",
            "nan",
            "-5",
        ):
            with self.subTest(written):
                self.throttle(1, failure(429, {"Retry-After": written}))
                self.assertEqual(self.passes(), [True] * 3)
                self.assertEqual(self.waits, [1])
