"""Where each agent switches a server off, or restricts its tools, outside the server's entry."""
