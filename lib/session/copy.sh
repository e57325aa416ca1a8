# Copying between host and guest. The guest's archive is hostile, and so is any link in a shared
# folder, so each step on the host sees only the one folder that it needs.

use base/confined base/path-identity share/safety vm/link

# copy_anchor PATH: sets ANCHOR to the folder that a guest can write and PATH leads into, and BELOW to
# the rest of PATH. Fails if PATH is in no such folder.
copy_anchor() {
	local folder rest=${1#/}/ name links=0
	vet_load_other_boxes ''
	ANCHOR=
	while [[ -n $rest ]]; do
		name=${rest%%/*} rest=${rest#*/}
		if [[ -z $name || $name == . ]]; then continue; fi
		if [[ $name == .. ]]; then
			ANCHOR=${ANCHOR%/*}
			continue
		fi
		if [[ -L $ANCHOR/$name ]]; then
			((++links <= LINK_DEPTH_LIMIT)) || die "too many links in $1"
			name=$(readlink -- "$ANCHOR/$name")
			if [[ $name == /* ]]; then ANCHOR=; fi
			rest=$name/$rest
			continue
		fi
		ANCHOR+=/$name
		for folder in "${OTHER_FOLDERS[@]}"; do
			if [[ $ANCHOR -ef $folder ]]; then BELOW=${rest%/} && return 0; fi
		done
	done
	return 1
}

# Runs in the guest, and on the host. place COPY DESTINATION
COPY_PLACE='
	target=$2
	if [ -d "$target" ]; then target=${target%/}/${1##*/}; fi
	if [ -d "$target" ] && [ -d "$1" ] && [ ! -L "$target" ]; then
		echo "$target is there already; remove it, or choose another name" >&2
		exit 1
	fi
	mv -fT -- "$1" "$target"'

# copy_to_guest HOST_PATH GUEST_PATH
copy_to_guest() {
	local source=${1%/} name words pack=()
	name=${source##*/}
	if copy_anchor "$source"; then
		pack=(confined --read "$ANCHOR" "$ANCHOR" --)
		source=$ANCHOR${BELOW:+/$BELOW}
		name=${source##*/}
	else
		[[ -e $source || -L $source ]] || die "there is no $source on the host"
	fi
	shell_words words sh -ec 'work=$(mktemp -d /var/tmp/aibox-cp.XXXXXX); trap "rm -rf $work" EXIT
		tar -x -C "$work"; set -- "$work/$1" "$2"'"$COPY_PLACE" cp "$name" "$2"
	"${pack[@]}" tar -c --format=posix --no-unquote -C "${source%/*}/" -- "$name" | link_run 0 "$words" 2> >(quote_guest) >/dev/null ||
		die "cannot copy $1 to $2 in the box"
}

# copy_from_guest GUEST_PATH HOST_PATH
copy_from_guest() {
	local source=${1%/} name words place=()
	name=${source##*/}
	[[ -n $name ]] || usage_error "name a file or folder in the box, not all of it"
	COPY_WORK=$(mktemp -d "$BOX_DATA/cp.XXXXXX")
	trap 'chmod -R u+rwX -- "$COPY_WORK"; rm -rf -- "$COPY_WORK"' EXIT
	shell_words words tar -c --format=posix --no-unquote -C "${source%/*}/" -- "$name"
	(
		umask "$CALLER_UMASK"
		link_run 0 "$words" </dev/null | confined --write "$COPY_WORK" /to --chdir /to -- tar -x --no-same-owner --no-same-permissions
	) 2> >(quote_guest) || die "cannot copy $1 from the box"
	[[ -e $COPY_WORK/$name || -L $COPY_WORK/$name ]] || die "the box did not send $1"

	local copy=$COPY_WORK/$name target=$2
	if copy_anchor "$2"; then
		place=(confined --write "$COPY_WORK" /aibox-copy --write "$ANCHOR" "$ANCHOR" --)
		copy=/aibox-copy/$name target=$ANCHOR/$BELOW
	fi
	"${place[@]}" sh -ec "$COPY_PLACE" cp "$copy" "$target" 2> >(quote_guest) || die "cannot write $2"
}
