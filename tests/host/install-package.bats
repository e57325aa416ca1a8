#!/usr/bin/env bats
# make install, make deb, a clone, the man page and the completions. tests/vm/install-boot.bats has the boots.
# shellcheck disable=SC2016 # Scripts for other shells.

load ../support/image
load ../support/install

setup_file() {
	export STAGE="$BATS_FILE_TMPDIR/the stage"
	(umask 077 && make -s -C "$AIBOX_ROOT" install DESTDIR="$STAGE" PREFIX=/usr)
}

setup() {
	given_home
	PATH=$STAGE/usr/bin:$PATH
}

teardown() { remove_home; }

@test "an installed copy is readable by all, and makes a box with no checkout or compiler" {
	equals "$(find "$STAGE/usr" ! -type l \( ! -perm -004 -o -perm /022 \))" ''
	run -1 grep -rIlF "$AIBOX_ROOT/" "$STAGE"
	given_empty_image
	command aibox box create one
	equals "$(command aibox box list --json | jq -r '.[].name')" one
	run -0 command aibox uninstall --yes
	contains "$output" 'make uninstall PREFIX='
}

# bats test_tags=slow
@test "a clone from a git URL builds itself, goes on PATH, makes a box, and stays fit to update" {
	given_clone
	PATH=$HOME/.local/bin:$PATH

	./setup.sh helpers path --yes

	cd "$HOME"
	[[ $(type -P aibox) -ef aibox/aibox ]]
	given_empty_image
	command aibox box create one
	equals "$(command aibox box list --json | jq -r '.[].name')" one
	equals "$(git -C aibox status --short)" ''
	contains "$(command aibox update scripts)" 'is the newest'
}

@test "make uninstall removes each file that make install wrote, and no other" {
	cp -a "$STAGE" copy
	touch copy/usr/bin/other
	make -s -C "$AIBOX_ROOT" uninstall DESTDIR="$PWD/copy" PREFIX=/usr
	equals "$(find copy ! -type d)" copy/usr/bin/other
}

@test "neither make target deletes a checkout that lies where it installs, or takes a prefix that is not absolute" {
	local target
	mkdir -p prefix/lib/aibox
	touch prefix/lib/aibox/{Makefile,work}
	for target in install uninstall; do
		run -2 make -s -C "$AIBOX_ROOT" "$target" PREFIX="$PWD/prefix"
		contains "$output" 'is a checkout'
		run -2 make -s -C "$AIBOX_ROOT" "$target" DESTDIR="$PWD/prefix/" PREFIX=\~/.local
		contains "$output" 'absolute path'
	done
	equals "$(find prefix -mindepth 1 | sort | xargs)" 'prefix/lib prefix/lib/aibox prefix/lib/aibox/Makefile prefix/lib/aibox/work'
}

@test "the package is root's, runs once unpacked, and depends on what this host has for aibox" {
	package=$(make -s -C "$AIBOX_ROOT" deb DEB_DIR="$PWD")
	equals "$(dpkg-deb --contents "$package" | awk '{ print $2 }' | sort -u)" root/root
	dpkg-deb --extract "$package" root
	equals "$(root/usr/bin/aibox version)" "aibox $(dpkg-deb --field "$package" Version)"
	equals "$(root/usr/bin/aibox config get --global distro)" debian-13
	depends=$(dpkg-deb --field "$package" Depends)
	contains "$depends" libyaml
	contains "$depends" bubblewrap
	printf 'Source: aibox\n\nPackage: aibox\nArchitecture: any\n' >control
	dpkg-checkbuilddeps -I -d "$depends" control
}

@test "the man page is well formed, and holds every word of every command's help" {
	local file page=$STAGE/usr/share/man/man1/aibox.1
	mandoc -T lint -W warning "$page"
	text=$(mandoc -T utf8 "$page" | sed 's/.\x08//g' | tr -d '[:space:]')
	for file in "$AIBOX_ROOT"/lib/cmd/*.sh; do
		contains "$text" "$(sed -n 's/^#://p' "$file" | tr -d '[:space:]')"
	done
}

@test "bash and fish complete with the installed scripts" {
	equals "$(bash -c 'source "$1"; COMP_WORDS=(aibox image ex) COMP_CWORD=2; _aibox aibox; echo "${COMPREPLY[@]}"' bash \
		"$STAGE/usr/share/bash-completion/completions/aibox")" export
	touch team.tar
	equals "$(fish --no-config -c 'source $argv[1]; complete -C "aibox image ex"; complete -C "aibox image import te"' \
		"$STAGE/usr/share/fish/vendor_completions.d/aibox.fish" | cut -f 1)" $'export\nteam.tar'
}

@test "zsh completes at a Tab, with the installed script and with the printed one" {
	local start
	touch team.tar
	for start in 'fpath+=($STAGE/usr/share/zsh/site-functions); compinit -u -D' 'compinit -u -D; source <(aibox completion zsh)'; do
		printf '%s\n' 'autoload compinit' "$start" 'show() { print -r -- $BUFFER >typed; exit }' 'zle -N show' 'bindkey "^X" show' \
			'zle-line-init() { : >ready }' 'zle -N zle-line-init' >.zshrc
		rm -f typed ready
		timeout 120 zsh -fc 'zmodload zsh/zpty; zpty shell zsh -d -i
			until [[ -e ready ]]; do zpty -rt shell >/dev/null || sleep 0.1; done
			zpty -wn shell $1; zpty -r shell >/dev/null' zsh $'aibox image imp\tte\t\030' 3>&- || true
		equals "$(<typed)" 'aibox image import team.tar '
	done
}
