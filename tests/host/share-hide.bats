#!/usr/bin/env bats
# Hidden names, against the real daemon and a kernel that sends whatever it likes. tests/vm/share-hide.bats has a real guest.

load ../support/common
load ../support/image
load ../support/share-daemon
load ../support/snapshot

setup() {
	given_home
	SHARE=$HOME/share
	mkdir -p "$SHARE"/app/{deep,Secrets} "$HOME/notes"
	given_box_config default "share: $SHARE" "mounts: [$HOME/notes]" 'hide: [.env, ".env.*", "!.env.example", "*.pem", secrets/]'
	printf '[user]\nname = Ada\nemail = ada@example.org\n' >"$HOME/.gitconfig"
	cd "$SHARE" || return
	echo sesame | tee app/.env app/deep/.env.local app/Secrets/key "$HOME/notes/id.pem" >/dev/null
	echo plain | tee app/file app/.env.example "$HOME/notes/note" >/dev/null
}

teardown() {
	end_served_share
	remove_home
}

# listing FOLDER: sorted, from the served tree.
listing() {
	guest_answer list "$1" | cut -s -d ' ' -f 2- | tr ' ' '\n' | LC_ALL=C sort | xargs
}

# refused ACTION PATH [PATH]
refused() {
	local answer
	answer=$(guest_tries "$@") || return
	[[ $answer == @(ENOENT|EPERM|EINVAL|EIO) ]] || fail_with '%s got %s\n' "$*" "$answer"
}

prove() {
	in_library vm/share-proof 'mkdir -p "$BOX_RUN"; share_proof' 3>&-
}

@test "a hidden name is absent at any depth and in every mount, and an exception is not" {
	given_served_share
	equals "$(listing mounts/0/app)" '.env.example deep file'
	equals "$(listing mounts/0/app/deep)" ''
	equals "$(listing mounts/1)" note
	equals "$(guest_tries read app/.env.example)" 'ok plain'
	equals "$(guest_tries read app/.env)" ENOENT
	equals "$(guest_tries read app/deep/.env.local)" ENOENT
	equals "$(guest_tries read app/Secrets/key)" ENOENT
	equals "$(guest_answer read mounts/1/id.pem)" ENOENT
	equals "$(guest_answer read mounts/1/note)" 'ok plain'
}

@test "no call reaches a hidden file, with or without a look-up before it, and the same calls work on others" {
	local before action
	ln app/.env app/second-name
	given_served_share
	guest look app/second-name
	guest look app/file
	before=$(fingerprint)
	for action in create mkdir mkfifo; do equals "$(guest_tries "$action" app/new.pem)" EPERM; done
	refused create app/.env stolen
	refused symlink file app/new.pem
	refused link app/file app/new.pem
	refused link app/.env app/out
	refused rename app/.env app/out
	refused rename app/file app/.env
	refused exchange app/file app/.env
	refused rename app/Secrets app/out
	refused unlink app/.env
	refused rmdir app/Secrets
	guest look app/deep
	equals "$(guest_tries rmdir app/deep)" ENOTEMPTY
	equals "$(fingerprint)" "$before"

	guest create app/new text
	guest link app/new app/linked
	guest exchange app/new app/file
	guest rename app/new app/moved
	guest unlink app/linked
	equals "$(cat app/file app/moved)" textplain
}

@test "a name with a slash or two dots leads nowhere, not even to the journal" {
	given_served_share
	guest symlink /journal app/link
	refused read 'app\.env'
	refused read 'app\file'
	refused look 'app/link\state'
	refused unlink 'app\.env'
	refused look ../../../journal
	refused create '..\..\..\journal\current'
	[[ $(guest_answer look ../journal) == ENOENT ]]
	equals "$(guest_tries read app/file)" 'ok plain'
}

@test "it holds for a file that is made later or saved by rename, and after the guest renames a parent" {
	given_served_share
	echo later >app/deep/.env
	echo saved >app/.editor-copy && mv app/.editor-copy app/.env
	guest rename app moved
	equals "$(guest_tries read moved/.env)" ENOENT
	equals "$(guest_tries read moved/deep/.env)" ENOENT
	equals "$(listing mounts/0/moved)" '.env.example deep file'
	equals "$(<moved/.env)" saved
}

@test "a file or folder that the guest holds is out of reach once the host gives it a hidden name" {
	given_served_share
	guest hold app/.env.example
	equals "$(guest_tries read held)" 'ok plain'
	mv app/.env.example app/.env
	echo sesame >app/.env
	refused read held
	refused write held stolen
	refused truncate held
	refused chmod held 666
	refused link held app/out
	refused copy held app/file
	mv app/.env app/.env.old && rm app/.env.old
	refused read held

	guest hold app/deep folder
	echo sesame >app/deep/key
	equals "$(guest_tries read held/key)" 'ok sesame'
	mv app/deep app/SECRETS
	refused read held/key
	refused list held
	refused rename held/key app/out
	refused create held/new
}

@test "a folder that the guest holds keeps its secret when the host moves it out of the share" {
	given_served_share
	guest hold app folder
	equals "$(guest_tries read held/file)" 'ok plain'
	mv app "$HOME/private"
	refused read held/.env
	refused unlink held/.env
	refused list held
}

@test "every spelling that a file system may take for a hidden name is refused" {
	local name
	aibox hide add 'Schlüssel' 'class.key'
	given_served_share
	for name in .ENV .Env.Local .env. '.env ' ſecrets $'sec\u200brets' $'SCHLU\u0308SSEL' claß.key $'class.\u212aey'; do
		equals "$name $(guest_tries create "app/$name")" "$name EPERM"
	done
	for name in env .envy schlussel 'notes~1' é $'not utf-8 \xff'; do
		guest create "app/$name" text
		equals "$(guest_tries read "app/$name")" 'ok text'
	done
}

@test "a long folder is listed whole, also where a whole batch of it is hidden" {
	mkdir many
	touch many/{1..3000}.pem many/{1..5}.txt
	given_served_share
	equals "$(listing mounts/0/many)" '1.txt 2.txt 3.txt 4.txt 5.txt'
}

@test "aibox's own files for the guest are never hidden" {
	aibox hide add guest mounts 0
	given_served_share
	echo authority >"$BOX_RUN/guest/ca.pem"
	equals "$(guest_answer read guest/ca.pem)" 'ok authority'
	equals "$(listing guest)" ca.pem
	equals "$(guest_tries read app/file)" 'ok plain'
}

@test "a running daemon follows add and remove, also for a file that is open" {
	given_served_share
	guest hold app/file
	in_library 'settings/read share/hide box/change-settings' 'config_change "$BOX_CONFIG" add hide file
		config_change "$BOX_CONFIG" remove hide .env; config_load; hide_write_list'
	eventually 5 refused read held
	refused read app/file
	equals "$(guest_tries read app/.env)" 'ok sesame'
	rm -r "$BOX_RUN/hide"
	sleep 0.3
	refused read app/file
	equals "$(guest_tries read app/.env)" 'ok sesame'
}

@test "the proof passes, and fails for a library that lets any one call by" {
	local call weak=$BATS_TEST_TMPDIR/weak
	given_chosen_daemon
	prove
	mkdir -p "$weak/build"
	cp -a "$AIBOX_ROOT"/{aibox,Makefile,lib,helpers,services} "$weak/"
	cp -a "$AIBOX_ROOT"/build/{bin,obj,pic} "$weak/build/"
	for call in openat mkdirat mknodat symlinkat linkat unlinkat renameat2 ftruncate fchmodat utimensat copy_file_range 'pwrite.*'; do
		sed "/^\t{SYS_$call, /d" "$AIBOX_ROOT/helpers/share-rules/calls.c" >"$weak/helpers/share-rules/calls.c"
		make -s -C "$weak" CFLAGS=-O0
		AIBOX_ROOT=$weak run -1 prove
		contains "$call: $output" "the share's daemon"
		lacks "$output" 'could not be tried'
	done
	: >"$weak/build/bin/aibox-share-rules.so"
	AIBOX_ROOT=$weak run -1 prove
	contains "$output" 'answered ok to: look @/secret'
}

@test "hide add, remove and list change a box's list, which adds to that of all boxes" {
	aibox hide add --global '*.p12'
	aibox hide add 'a,b' -- '-dash' '!x.p12'
	aibox hide remove '*.pem' '!.env.example'
	equals "$(aibox hide list --json)" '["*.p12",".env",".env.*","secrets","a,b","-dash","!x.p12"]'
	equals "$(aibox hide ls --global)" '*.p12'
	run -0 aibox hide add x.p12
	contains "$output" "still sees x.p12, since an entry with '!'"
	run -1 aibox hide remove '*.p12'
	contains "$output" 'remove it there with --global'
	run -1 aibox hide add config/master.key
	contains "$output" 'give only the name'
	run -1 aibox hide add '!'
	run -2 aibox hide add
	run -1 aibox hide add name-{1..995}
	contains "$output" 'at most 1000 items'
	aibox hide add name-{1..992}
	equals "$(aibox hide list | wc -l)" 1000
}

@test "a name that git tracks gets a warning, and the repository's settings run nothing" {
	given_repository app
	git -C app config core.fsmonitor "touch $HOME/ran"
	echo x >app/token.txt
	run -0 aibox hide add token.txt
	equals "$output" ''
	run -0 aibox hide add '*.txt'
	contains "$output" 'git tracks these'
	contains "$output" "$SHARE/app/a.txt"
	lacks "$output" token.txt
	[[ ! -e $HOME/ran ]]
}

given_project_with_secrets() {
	given_empty_image
	given_repository "$HOME/new"
	cd "$HOME/new" || return
	echo tracked >.env.test
	git add . && git commit -qm second
	mkdir -p api node_modules/library
	echo 'KEY=1' | tee .env api/.env.local .env.example node_modules/library/.env.dev $'api/odd\e[2J.env' >/dev/null
	echo '-----BEGIN PRIVATE KEY-----' >api/tls.key
	echo '-----BEGIN CERTIFICATE-----' >api/ca.pem
	echo 'save-exact=true' >.npmrc
	echo '{}' >credentials.json
}

@test "a new box offers to hide the untracked secrets, and not the examples, certificates or tracked files" {
	given_project_with_secrets
	run -0 aibox box create new --share "$PWD" --yes
	contains "$output" "$PWD/api/tls.key"
	lacks "$output" $'\e[2J'
	equals "$(aibox -b new hide list --json)" '[".env",".env.local","odd??2J.env","tls.key","credentials.json"]'
	run -0 in_library share/secrets 'box_paths new; config_load; secrets_tell_once'
	equals "$output" ''
}

@test "with no terminal nothing is hidden unasked, and a box from before is told once" {
	given_project_with_secrets
	run -0 aibox box create new --share "$PWD"
	contains "$output" 'To hide them later: aibox -b new hide add .env '
	rm "$HOME/.local/share/aibox/boxes/new/secrets.told"
	aibox -b new hide add .env
	run -0 in_library share/secrets 'box_paths new; config_load; secrets_tell_once'
	contains "$output" "hide add .env.local 'odd??2J.env' tls.key credentials.json"
	run -0 in_library share/secrets 'box_paths new; config_load; secrets_tell_once'
	equals "$output" ''
	equals "$(aibox -b new hide list --json)" '[".env"]'
}
