"""Draft a rules file for `--init`: ask what is uncertain, and write down everything else."""
