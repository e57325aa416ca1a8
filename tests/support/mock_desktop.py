"""A desktop's notification service, on the session bus. Prints "ready", then each notification as JSON."""
import json

from jeepney import MessageType, HeaderFields, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

REPLIES = {
    "Notify": ("u", (1,)),
    "GetServerInformation": ("ssss", ("mock", "aibox", "1", "1.2")),
    "GetCapabilities": ("as", (["body", "body-markup"],)),
}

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
