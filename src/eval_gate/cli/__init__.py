"""The command `eval-gate`, on a laptop or in any CI."""
