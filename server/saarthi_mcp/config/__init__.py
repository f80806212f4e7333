"""What a config file means and what is wrong with it. Nothing here writes files or starts anything."""
