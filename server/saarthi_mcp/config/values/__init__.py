"""What an entry's values come to on this machine: variables, programs, addresses and secrets."""
