"""The process that runs the model of search by meaning. `host/state/embedder.py` starts it.

Apart from the front end, its imports and its work never hold up a request, and it can be ended at any moment.
"""
