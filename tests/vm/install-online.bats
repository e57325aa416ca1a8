#!/usr/bin/env bats
# A fresh box installs from its image's mirrors, with no set-up.

load ../support/box

setup() {
	given_box
}

# bats test_tags=slow
@test "the packages setting and apt-get install both work" {
	aibox config add packages tree
	aibox start
	aibox exec tree --version
	aibox exec sudo apt-get install -y hello
	equals "$(aibox exec hello)" 'Hello, world!'
}

@test "npm install works" {
	aibox exec npm install --no-audit --no-fund is-number@7.0.0
	equals "$(aibox exec node -p 'require("is-number")(7)')" true
}
