"""What agents and users call: tools, resources and prompts."""
