#!/usr/bin/env bats
# What the guest has of the host, tried as guest root.

load ../support/box

setup() {
	given_box
}

@test "there is no network card" {
	run -0 as_box_root 'ls /sys/class/net; cat /sys/bus/pci/devices/*/class | grep -c ^0x02 || true'
	equals "$output" $'lo\n0'
}

@test "a host file outside the share is out of reach, also in all that the host exports" {
	echo "canary-$SRANDOM" | tee "$HOME/canary" >inside
	ln -s "$HOME/canary" link
	run -1 as_box_root 'cat "$1" || cat link || cat ../../canary' "$HOME/canary"
	# A second mount of the tag would show only one of its submounts.
	run -0 as_box_root 'unshare -m sh -ec "umount -l /aibox; find /aibox -name canary -o -name inside -o -name fstab.system"'
	contains "$output" /inside
	contains "$output" /aibox/guest/fstab.system
	lacks "$output" canary
}

@test "a read-only mount stays so after a remount" {
	run -1 as_box_root 'unshare -m sh -c "mount -o remount,bind,rw \"\$0\" && cat \"\$0/file\" && touch \"\$0/new\"" "$1"' "$READ_ONLY"
	contains "$output" reference
	contains "$output" 'Read-only file system'
	run -1 as_box_root 'touch /aibox/settings/new'
	equals "$(ls "$READ_ONLY")" file
}

@test "root's files belong to the host user, tar works as root, and no setuid or setgid bit arrives" {
	as_box_root 'mkdir /tmp/packed; cp /bin/true /tmp/packed/tool; chown 123:456 /tmp/packed/tool; chmod 6755 /tmp/packed/tool
		tar -c -C /tmp packed | tar -x; cp /bin/true direct; chmod u+s,g+s direct; mkdir folder; chmod g+s folder
		python3 -c "import os; os.open(\"created\", os.O_CREAT, 0o6755)" || true'
	[[ -x packed/tool && -x direct ]]
	equals "$(find . -perm /6000 -o ! -user "$USER" -o ! -group "$(id -g)")" ''
}

@test "mmap, SQLite in WAL mode, hard links and locks work" {
	run -0 aibox exec python3 -c '
import fcntl, mmap, os, sqlite3
with open("mapped", "w+b") as file:
    file.truncate(4)
    with mmap.mmap(file.fileno(), 4) as memory:
        memory[:] = b"data"
    fcntl.flock(file, fcntl.LOCK_EX)
    try:
        fcntl.flock(open("mapped"), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print("locked")
os.link("mapped", "linked")
one, two = sqlite3.connect("db"), sqlite3.connect("db")
print(one.execute("pragma journal_mode=wal").fetchone()[0])
one.executescript("create table t(a); insert into t values (7)")
print(two.execute("select a from t").fetchone()[0])'
	equals "$output $(<linked)" $'locked\nwal\n7 data'
	[[ mapped -ef linked ]]
}

@test "the guest agrees within 2 s when the host deletes or renames over a file" {
	echo old | tee replaced >deleted
	aibox exec cat replaced deleted
	echo new >next
	mv next replaced
	rm deleted
	sleep 2
	equals "$(in_box 'cat replaced; ls')" $'new\nreplaced'
}

@test "the guest has the user's git name and email, and no other setting of theirs" {
	git config --global commit.gpgsign true
	git config --global credential.helper 'store --file /secret'
	aibox start
	run -0 in_box 'git config --list; git init -q; git commit -q --allow-empty -m works'
	git config --global --remove-section commit
	git config --global --remove-section credential
	contains "$output" 'user.name=Test User'
	lacks "$output" secret
}

@test "space that the guest frees goes back to the host" {
	used() { aibox box list --json | jq '.[] | select(.name == "default").disk_used'; }
	in_box 'yes | head -c 64M >~/big; sync'
	local full
	full=$(used)
	as_box_root 'rm /home/agent/big; sync'
	shrunk() { (($(used) < full - 50000000)); }
	eventually 60 shrunk
}
