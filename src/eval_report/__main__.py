"""Run the gate as a program."""

from eval_report.command import command

if __name__ == "__main__":
    command()
