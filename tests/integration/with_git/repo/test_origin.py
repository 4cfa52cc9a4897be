"""What is said of origin's branches."""

from action_support import git
from command_support import CommandTest


class DefaultBranch(CommandTest):
    def test_a_head_that_names_a_missing_branch_is_refused_with_the_branches_that_exist(self):
        self.set_up_app()
        git(self.origin, "symbolic-ref", "HEAD", "refs/heads/master")
        for subcommand in ("record", "check"):
            self.refused("does not exist. Its branches are `main`.", subcommand)
        self.refused("现有的分支：`main`", "record", env={"EVAL_LANG": "zh"})
        self.cli("RECORDED", "record", "--of", "main")
