"""What Saarthi knows about other agents: their files, their formats and what each needs of a gateway."""
