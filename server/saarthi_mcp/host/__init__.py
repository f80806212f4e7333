"""The core that every front end shares. `Host` holds the state; the other modules are what can be done with it."""
