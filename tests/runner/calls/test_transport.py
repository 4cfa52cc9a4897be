"""Sending one HTTP request."""

from eval_run.calls.transport import is_this_machine
from runner.server_support import ServerTest, hang


def drip(handler, start):
    """Send the start of a response, then a space at a time until the test ends."""
    handler.wfile.write(start)
    while not handler.server.ended.wait(0.02):
        handler.wfile.write(b" ")


class Transport(ServerTest):
    def test_the_time_limit_is_for_the_whole_response(self):
        self.configure(self.target + "timeout = 0.2")
        rows = self.rows_for(
            lambda handler: drip(handler, b"HTTP/1.0 200 OK\r\nX-Slow:"),
            lambda handler: drip(handler, b"HTTP/1.0 200 OK\r\n\r\n"),
            hang,
        )
        errors = [row["error"] for row in rows]
        self.assertEqual(errors, ["No complete answer came within 0.2 seconds."] * 3)

    def test_a_proxy_gets_only_what_is_not_for_this_machine(self):
        proxy = self.serve()
        address = f"http://127.0.0.1:{proxy.server_port}"
        env = {"http_proxy": address, "no_proxy": "", "NO_PROXY": ""}
        self.write_cases(1)
        self.results(env=env)
        self.assertEqual((len(self.calls), proxy.calls), (1, []))

        self.use_new_out()
        self.configure('base_url = "http://model.invalid/v1"\nmodel = "m"')
        self.results(env=env)
        self.assertEqual(proxy.calls[0]["path"], "http://model.invalid/v1/chat/completions")

    def test_only_loopback_names_and_addresses_count_as_this_machine(self):
        for host in ("localhost", "api.localhost.", "127.8.0.1", "::1", "0.0.0.0"):
            self.assertTrue(is_this_machine(host), host)
        for host in ("localhost.example", "127.0.0.1.example", "192.0.2.1", "2001:db8::1"):
            self.assertFalse(is_this_machine(host), host)
