#!/usr/bin/env bats
# What the key broker does only after some time.

# bats file_tags=slow

load ../support/broker

@test "a key that the provider rejects is fetched from its command again" {
	given_broker
	echo first-key >vault
	aibox key set anthropic --command 'cat ~/vault'
	ask 'STATUS: 401'
	equals "$(upstream .key)" first-key

	echo second-key >vault

	eventually 30 eval 'ask; [[ $(upstream .key) == second-key ]]'
}

@test "a head that trickles in is cut off after 30 s, and no sooner" {
	given_broker

	run -0 python3 - "$SOCKET" <<-'END'
		import select, socket, sys, time
		began = time.monotonic()
		client = socket.socket(socket.AF_UNIX)
		client.connect(sys.argv[1])
		for byte in b"POST /anthropic/v1/messages HTTP/1.1\r\nX-Slow: 123456789":
		    client.send(bytes([byte]))
		    if select.select([client], [], [], 1)[0]:
		        break
		assert time.monotonic() - began > 29
		print(client.recv(4096, socket.MSG_DONTWAIT).decode())
	END

	contains "$output" 'HTTP/1.1 408'
	contains "$output" 'limit of 30 s'
}

@test "a reply that takes minutes to begin arrives whole, also to a client that has stopped sending" {
	given_broker

	run -0 python3 - "$SOCKET" "$(body 'PACE: 125')" <<-'END'
		import socket, sys
		client, body = socket.socket(socket.AF_UNIX), sys.argv[2].encode()
		client.connect(sys.argv[1])
		client.sendall(b"POST /anthropic/v1/messages HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
		client.shutdown(socket.SHUT_WR)
		print(client.makefile("rb").read())
	END

	contains "$output" MOCK_DONE
	contains "$output" '\r\n0\r\n\r\n'
	spent_is 15
}
