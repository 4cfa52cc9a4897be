"""The usual names of each role are known."""

from gate.rows_support import RowsTest


class UsualNames(RowsTest):
    def test_usual_names_are_known_in_any_spelling_and_in_chinese(self):
        roles = ("id", "input", "expected", "output", "reason", "slice", "passed")
        for header in (
            "id,question,ground_truth,answer,reason,category,passed",
            "Test ID,User Input,Expected Answer,Actual Output,Explanation,Topic,Pass/Fail",
            "caseId,QUERY,goldAnswer,modelResponse,judgeReasoning,queryType,isCorrect",
            "用例编号,问题,标准答案,模型回答,理由,类别,是否通过",
        ):
            with self.subTest(header):
                outcome = self.read(f"{header}\na,Why?,So.,Eh.,Vague.,x,fail\nb,How?,c,c,d,y,pass")
                names = [[name] for name in header.split(",")]
                self.assertEqual(self.roles(outcome), dict(zip(roles, names, strict=True)))
                case = outcome.report["cases"][0]
                shown = (case["prompt"], case["expected"], case["baseline"]["output"])
                self.assertEqual((*shown, case["slice"]), ("Why?", "So.", "Eh.", "x"))

    def test_the_chinese_names_for_a_prompt_and_its_accuracy_are_known(self):
        outcome = self.read("提示词,是否准确\n几点开门？,是\n能带狗吗？,否\n")
        self.assertEqual(self.roles(outcome), {"input": ["提示词"], "passed": ["是否准确"]})
