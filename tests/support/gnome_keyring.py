"""A real gnome-keyring on a session bus of its own, in a test's home folder."""

import subprocess
from contextlib import closing

from jeepney import DBusAddress, MatchRule, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection

from devtools.lsp_client import PATIENCE_SECONDS
from tests.support.programs import require_program

_SERVICE = DBusAddress("/org/freedesktop/secrets", "org.freedesktop.secrets", "org.freedesktop.Secret.Service")
_LOGIN_COLLECTION = "/org/freedesktop/secrets/collection/login"
# It names no service folders, so the bus starts nothing by itself: no second keyring, and no password dialog.
_BUS_CONFIG = """<busconfig>
  <type>session</type>
  <listen>unix:dir=/tmp</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""


class GnomeKeyring:
    def __init__(self, world):
        self._world, self._daemon = world, None
        self._program = require_program("gnome-keyring-daemon")
        self.files = world.home / ".local/share/keyrings"
        config, runtime = world.root / "bus.conf", world.root / "run"
        config.write_text(_BUS_CONFIG)
        runtime.mkdir(mode=0o700)
        command = [require_program("dbus-daemon"), f"--config-file={config}", "--nofork", "--print-address"]
        bus = world.spawn(command, stdout=subprocess.PIPE)
        # Unlike a kill, this lets the bus remove its socket.
        world.callback(bus.wait)
        world.callback(bus.terminate)
        self.bus_address = bus.stdout.readline().strip()
        self.socket = self.bus_address.removeprefix("unix:path=").partition(",")[0]
        world.use_own_folders()
        world.env |= {"DBUS_SESSION_BUS_ADDRESS": self.bus_address, "XDG_RUNTIME_DIR": str(runtime)}

    def start(self):
        """Starts it unlocked, as logging in to a desktop does. Returns once it is on the bus."""
        name_changes = MatchRule(type="signal", member="NameOwnerChanged")
        name_changes.add_arg_condition(0, _SERVICE.bus_name)
        with closing(open_dbus_connection(self.bus_address)) as bus, bus.filter(name_changes, bufsize=10) as changes:
            bus.send_and_get_reply(message_bus.AddMatch(name_changes))
            command = [self._program, "--foreground", "--unlock", "--components=secrets"]
            self._daemon = self._world.spawn(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
            self._daemon.stdin.write("the login password")
            self._daemon.stdin.close()
            new_owner = None
            while not new_owner:
                _name, _old_owner, new_owner = bus.recv_until_filtered(changes, timeout=PATIENCE_SECONDS).body

    def stop(self):
        self._daemon.terminate()
        self._daemon.wait(PATIENCE_SECONDS)

    def lock(self):
        with closing(open_dbus_connection(self.bus_address)) as bus:
            reply = bus.send_and_get_reply(new_method_call(_SERVICE, "Lock", "ao", ([_LOGIN_COLLECTION],)))
        locked, _prompt = reply.body
        assert locked == [_LOGIN_COLLECTION]

    def unlock(self):
        """By logging in again, as there is no dialog to type the password into."""
        self.stop()
        self.start()
