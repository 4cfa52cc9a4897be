"""Which `[schema]` each side of a check is held to."""

from action_support import LABEL
from command_support import CommandTest, rules

FIELDS = '[fields]\nid = "id"\npassed = "ok"\n'
SCHEMA = '[schema]\nid = "any"\nok = [true, false]\n'
MODE = 'mode = ["live"]\n'
PLAIN = "id,ok\n" + "".join(f"c{number},true\n" for number in range(8))
WITH_MODE = PLAIN.replace("ok\n", "ok,mode\n").replace("true", "true,live")


def files(rows, schema):
    command = 'cp app/rows.csv "$EVAL_OUT"'
    return {"app/rows.csv": rows} | rules(FIELDS + schema, command=command)


class Schema(CommandTest):
    def record(self, rows, schema):
        self.push(files(rows, schema))
        self.cli("RECORDED", "record")

    def test_a_pull_request_adds_a_field_with_its_line_and_no_label(self):
        self.record(PLAIN, SCHEMA)
        self.expect("error", self.propose(files(WITH_MODE, SCHEMA)), "mode")
        self.expect(
            "pass",
            self.propose(files(WITH_MODE, SCHEMA + MODE)),
            '| `schema.mode` | not set | `["live"]` |',
            "`[schema]` applies to this run already",
        )

    def test_a_baseline_keeps_its_schema_after_the_base_has_dropped_a_field(self):
        self.record(WITH_MODE, SCHEMA + MODE)
        self.expect("pass", self.propose(files(PLAIN, SCHEMA)))
        self.merge()
        worse = files(PLAIN.replace("c0,true", "c0,false"), SCHEMA)
        self.expect("blocked", self.propose(worse), "`c0`")
        short = files(PLAIN.replace("c7,true\n", ""), SCHEMA)
        self.expect("error", self.propose(short, [LABEL]), "These did not run: `c7`")

    def test_a_baseline_from_before_the_first_schema_is_held_to_none(self):
        self.record(WITH_MODE, "")
        self.push(files(PLAIN, SCHEMA))
        self.expect("pass", self.propose({"app/prompt.txt": "Be brief"}))

    def test_a_collapse_is_not_recorded_though_the_schema_has_changed_with_it(self):
        self.record(WITH_MODE, SCHEMA + MODE)
        self.push(files(PLAIN.replace("true", "false", 7), SCHEMA))
        self.refused("far below", "record")

    def test_a_pull_request_that_deletes_the_schema_is_held_to_the_bases(self):
        self.record(WITH_MODE, SCHEMA + MODE)
        mocked = WITH_MODE.replace("live", "mock", 1)
        self.expect("blocked", self.propose(files(mocked, "")), "`mode` is `mock`")
