"""Which values may be secrets, and how one may be written."""

import html
import json
from urllib.parse import quote, quote_plus
from xml.sax.saxutils import escape

from support import GateTest

from eval_gate.base.secrets import read_dotenv, secrets_among, spellings_of


def values(**variables):
    return [secret.value for secret in secrets_among(variables.items())]


class Which(GateTest):
    def test_a_name_must_say_so_and_the_value_must_be_long_enough(self):
        for name in ("MODEL_KEY", "hf_token", "AWS_SECRET_ACCESS", "PASSWORD", "CREDENTIALS"):
            self.assertEqual(values(**{name: "abcdefg1"}), ["abcdefg1"], name)
        self.assertEqual(values(A_KEY="twelve-chars"), ["twelve-chars"])
        self.assertEqual(values(MODEL="abcdefg1", A_KEY="abcdef1", B_KEY="elevenchars"), [])

    def test_a_number_and_a_path_are_none_but_a_key_may_start_with_a_slash(self):
        self.assertEqual(values(MAX_TOKENS="1000000000", KEY_FILE=__file__), [])
        self.assertEqual(values(SECRET="/9xQ/abcdefgh"), ["/9xQ/abcdefgh"])

    def test_the_password_of_a_url_is_one_under_any_name(self):
        found = values(DATABASE="postgres://app:p%40ssw0rd-x@db.invalid:5432/app")
        self.assertEqual(found, ["p%40ssw0rd-x", "p@ssw0rd-x"])
        self.assertEqual(values(SERVER="https://db.invalid:5432/a@b"), [])

    def test_each_line_and_each_key_of_a_list_is_one_and_the_longest_comes_first(self):
        self.assertEqual(values(KEY="line-one-1\r\nline-two-22\n"), ["line-two-22", "line-one-1"])
        found = values(KEYS="sk-first-1,sk-second-2")
        self.assertEqual(found, ["sk-first-1,sk-second-2", "sk-second-2", "sk-first-1"])
        self.assertEqual(values(TOKEN="Bearer sk-first-1"), ["sk-first-1"])

    def test_a_dotenv_as_people_write_it(self):
        text = (
            "\ufeffA=plain\r\n# B=comment\nexport C = 'in quotes' # why\nD=bare # why\n"
            'E="two\nlines"\nF=a#b=c \nG=\nH="a\\nb"'
        )
        path = self.scratch() / ".env"
        path.write_bytes(text.encode())
        found = {name: value.strip() for name, value in read_dotenv(path)}
        expected = {"A": "plain", "C": "in quotes", "D": "bare", "E": "two\nlines", "F": "a#b=c"}
        self.assertEqual(found, expected | {"G": "", "H": "a\nb"})
        self.assertEqual(list(read_dotenv(path.parent)), [])


class Spellings(GateTest):
    def test_a_secret_is_found_however_it_is_escaped_and_even_twice(self):
        def in_json(text):
            return json.dumps(text)[1:-1]

        escapes = [
            str,
            in_json,
            lambda text: in_json(text).replace("/", "\\/").replace("&", "\\u0026"),
            quote,
            quote_plus,
            escape,
            html.escape,
            lambda text: text.replace('"', '""'),
        ]
        twice = [(in_json, in_json), (quote, quote), (escape, escape), (quote_plus, in_json)]
        for secret in ("sk-a/b+c=", "p&ss <w\"o'rd>1", "back\\slash%1", "密码-pässword1"):
            for first, second in [*((one, str) for one in escapes), *twice]:
                written = f"[{second(first(secret))}]".encode()
                self.assertEqual(spellings_of(secret).sub(b"***", written), b"[***]", written)

    def test_other_text_is_left_alone(self):
        self.assertIsNone(spellings_of("sk-a.b1234").search(b"sk-aXb1234 SK-A.B1234 sk-a.b123"))
