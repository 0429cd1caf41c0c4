"""Each subcommand has a file, and imports its work when it runs so that `--help` is quick."""
