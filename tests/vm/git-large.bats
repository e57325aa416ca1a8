#!/usr/bin/env bats
# A large push through the git gate, from a real guest.

# bats file_tags=slow

load ../support/box
load ../support/git

setup() { given_box_and_forge; }
teardown() { remove_forge; }

@test "a guest pushes 50 MB to an SSH remote with the host's key, and fetches what follows" {
	start_forge_sshd
	git config --global core.sshCommand "$(git config --global core.sshCommand) -i $FORGE/user-key"
	aibox git allow git@other.example.org:ada/app.git --push main
	head -c 50000000 /dev/urandom >large

	in_box 'git clone -q -c core.compression=0 git@other.example.org:ada/app.git app && cd app
		cp ../large . && git add large && git commit -q -m Large && git push -q origin main'

	upstream cat-file blob main:large | cmp - large
	upstream branch later main~
	equals "$(in_box 'cd app && git fetch -q && git rev-parse origin/later')" "$(upstream rev-parse later)"
}
