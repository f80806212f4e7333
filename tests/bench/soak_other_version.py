"""Saarthi as another version would be, whose broker speaks another protocol."""

import sys

from saarthi_mcp.__main__ import main
from saarthi_mcp.connections.local import broker_socket

broker_socket.PROTOCOL += 1
sys.exit(main())
