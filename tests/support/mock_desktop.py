"""A desktop's notification service, on the session bus. Prints "ready", then each notification as JSON.

If a notification has buttons, it presses the one whose label is in the file ~/press.
"""
import json
from pathlib import Path

from jeepney import DBusAddress, MessageType, HeaderFields, new_method_return, new_signal
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

REPLIES = {
    "Notify": ("u", (1,)),
    "CloseNotification": (None, ()),
    "GetServerInformation": ("ssss", ("mock", "aibox", "1", "1.2")),
    "GetCapabilities": ("as", (["body", "body-markup", "actions"],)),
}
SERVICE = DBusAddress("/org/freedesktop/Notifications", interface="org.freedesktop.Notifications")
PRESS = Path.home() / "press"

with open_dbus_connection() as bus:
    bus.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
    print("ready", flush=True)
    while True:
        try:
            message = bus.receive()
        except ConnectionError:
            break
        method = message.header.fields.get(HeaderFields.member)
        if message.header.message_type != MessageType.method_call or method not in REPLIES:
            continue
        if method == "Notify":
            print(json.dumps({"title": message.body[3], "body": message.body[4]}), flush=True)
        bus.send(new_method_return(message, *REPLIES[method]))
        buttons = dict(zip(message.body[5][1::2], message.body[5][::2])) if method == "Notify" else {}
        if buttons and PRESS.exists():
            bus.send(new_signal(SERVICE, "ActionInvoked", "us", (1, buttons[PRESS.read_text().strip()])))
            bus.send(new_signal(SERVICE, "NotificationClosed", "uu", (1, 2)))
