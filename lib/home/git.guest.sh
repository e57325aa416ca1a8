# The harmless part of the user's git settings, as /aibox/settings/gitconfig. Each file is read by itself, so that an
# include which a guest could write is never opened.
# A fork also gets some of its repository's own settings, from
# BOX_DATA/clone (lib/settings/workspaces.sh).

use base/parts settings/host-env settings/kinds home/bring home/git-conditions home/left-behind home/off-limits

# None of these names a program or holds a secret.
GIT_HARMLESS_KEYS='@(@(user|author|committer).@(name|email)|init.defaultbranch|core.@(autocrlf|eol|safecrlf|whitespace|quotepath|commentchar|abbrev)|pull.@(rebase|ff)|merge.@(ff|conflictstyle|renormalize)|rebase.@(autosquash|autostash|updaterefs)|push.@(default|autosetupremote)|fetch.prune|diff.@(algorithm|renames|colormoved|mnemonicprefix)|rerere.@(enabled|autoupdate)|branch.@(autosetupmerge|autosetuprebase|sort)|tag.sort|log.date|submodule.recurse|commit.@(verbose|cleanup)|format.signoff)'
GIT_FILE_KEYS='@(core.@(excludesfile|attributesfile)|commit.template)'
# The guest has its own of these, or they only change how git looks.
GIT_UNMISSED_KEYS='@(safe|filter.lfs|color|advice|column).*'
GIT_INCLUDE_DEPTH=10

GIT_FILE_COUNT=0
GIT_ASKS_FOR_REMOTES=false
declare -gA GIT_LEFT_KEYS=()

# git_print_setting KEY VALUE
git_print_setting() {
	local section=${1%%.*} middle=${1#*.} texts
	texts=("${middle%.*}" "$2")
	texts=("${texts[@]//\\/\\\\}")
	texts=("${texts[@]//\"/\\\"}")
	texts=("${texts[@]//$'\n'/\\n}")
	if [[ $middle == *.* ]]; then section+=" \"${texts[0]}\""; fi
	printf '[%s]\n\t%s = "%s"\n' "$section" "${1##*.}" "${texts[1]}"
}

# git_host_path VARIABLE PATH FILE: as git reads a path in that settings file.
git_host_path() {
	case $2 in
	\~/*) printf -v "$1" '%s' "${HOME%/}/${2#*/}" ;;
	/*) printf -v "$1" '%s' "$2" ;;
	*) printf -v "$1" '%s' "${3%/*}/$2" ;;
	esac
}

# git_print_file_setting SETTINGS_FOLDER KEY PATH: a relative path is in the repository, and so right as it is.
git_print_file_setting() {
	local path text
	[[ $3 == [/~]* ]] || { git_print_setting "$2" "$3" && return; }
	git_host_path path "$3" /
	bring_text text "$1" "$path"
	GIT_FILE_COUNT=$((GIT_FILE_COUNT + 1))
	printf '%s' "$text" >"$1/git.$GIT_FILE_COUNT"
	git_print_setting "$2" "/aibox/settings/git.$GIT_FILE_COUNT"
}

# git_print_conditional SETTINGS_FOLDER CONDITION INCLUDED_FILE FILE DEPTH
git_print_conditional() {
	local condition conditions name=git.$((++GIT_FILE_COUNT))
	mapfile -t conditions < <(git_print_conditions "$2" "$4")
	((${#conditions[@]})) || return 0
	if [[ $2 == hasconfig:* ]]; then GIT_ASKS_FOR_REMOTES=true; fi
	git_print_harmless "$1" "$3" "$5" >"$1/$name"
	for condition in "${conditions[@]}"; do git_print_setting "includeIf.$condition.path" "$name"; done
}

# git_print_harmless SETTINGS_FOLDER FILE DEPTH
# shellcheck disable=SC2053 # The lists of keys are patterns.
git_print_harmless() {
	local writer entries entry key value path condition
	[[ -e $2 && $3 -le $GIT_INCLUDE_DEPTH ]] || return 0
	off_limits_find_writer writer "$2"
	[[ -z $writer ]] || { leave_behind "$1" "$2" "it leads into $writer, which a box can write" && return; }
	# Even with --file, git would first read the user's settings, with all their includes.
	mapfile -d '' entries < <(GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 git -C / config --file "$2" --no-includes --null --list 2>/dev/null || printf 'unread\0')
	for entry in "${entries[@]}"; do
		key=${entry%%$'\n'*} value=true
		if [[ $entry == *$'\n'* ]]; then value=${entry#*$'\n'}; fi
		git_host_path path "$value" "$2"
		if [[ $key == $GIT_HARMLESS_KEYS || ($key == alias.* && $value =~ ^[a-z] && $value != *://*) ]]; then
			git_print_setting "$key" "$value"
		elif [[ $key == $GIT_FILE_KEYS ]]; then
			git_print_file_setting "$1" "$key" "$value"
		elif [[ $key == include.path ]]; then
			git_print_harmless "$1" "$path" $(($3 + 1))
		elif [[ $key == includeif.*.path ]]; then
			condition=${key#*.}
			git_print_conditional "$1" "${condition%.*}" "$path" "$2" $(($3 + 1))
		elif [[ $key == unread ]]; then
			leave_behind "$1" "$2" 'git cannot read it'
		elif [[ $key != $GIT_UNMISSED_KEYS ]]; then
			# The middle of a key may be a URL with a token in it.
			GIT_LEFT_KEYS[${key%%.*}.${key##*.}]=1
		fi
	done
}

# git_print_user_settings SETTINGS_FOLDER: from the files that git on the host reads, in its order.
git_print_user_settings() {
	local file files=("$USER_CONFIG_DIR/git/config" "$HOME/.gitconfig")
	host_env_load
	[[ -z ${HOST_ENV[GIT_CONFIG_GLOBAL]-} ]] || files=("${HOST_ENV[GIT_CONFIG_GLOBAL]}")
	[[ ${HOST_ENV[GIT_CONFIG_NOSYSTEM]-} == @(1|true|yes|on) ]] || files=("${HOST_ENV[GIT_CONFIG_SYSTEM]:-/etc/gitconfig}" "${files[@]}")
	[[ ! -e $USER_CONFIG_DIR/git/ignore ]] || git_print_file_setting "$1" core.excludesFile "$USER_CONFIG_DIR/git/ignore"
	[[ ! -e $USER_CONFIG_DIR/git/attributes ]] || git_print_file_setting "$1" core.attributesFile "$USER_CONFIG_DIR/git/attributes"
	for file in "${files[@]}"; do
		if [[ $file == /* ]]; then git_print_harmless "$1" "$file" 0; fi
	done
}

# git_print_clone_settings 'KEY VALUE'...: the remotes are named only for a condition that asks for them.
git_print_clone_settings() {
	local line count=0
	for line; do
		# shellcheck disable=SC2053 # A pattern.
		if [[ ${line%% *} == $GIT_HARMLESS_KEYS ]]; then
			git_print_setting "${line%% *}" "${line#* }"
		elif $GIT_ASKS_FOR_REMOTES && [[ $line == remote.* && ! $line =~ (https?://[^/]*|://[^/]*:[^/]*)@ ]]; then
			git_print_setting "remote.host-$((++count)).url" "${line#* }"
		fi
	done
}

git_guest_settings() {
	local clone=()
	GIT_FILE_COUNT=0 GIT_LEFT_KEYS=()
	[[ ! -f $BOX_DATA/clone ]] || mapfile -t clone <"$BOX_DATA/clone"
	git_places_load "${clone[@]:0:2}"
	{
		git_print_setting user.name 'aibox agent'
		git_print_setting user.email agent@aibox.invalid
		git_print_setting safe.directory '*'
		# The index records each file's owner, who is another in the guest. Every file would count as changed.
		git_print_setting core.checkStat minimal
		# A worktree outside the share looks deleted from here. services/guest/root/run/aibox/path/git has the rest.
		git_print_setting gc.worktreePruneExpire never
		if box_gets git-settings; then git_print_user_settings "$1"; fi
		git_print_clone_settings "${clone[@]:2}"
		parts_call guest gitconfig
	} >"$1/gitconfig"
	((${#GIT_LEFT_KEYS[@]} == 0)) ||
		leave_behind "$1" "git's $(printf '%s\n' "${!GIT_LEFT_KEYS[@]}" | sort | paste -sd ' ')" 'only settings that start no program and hold no secret are brought'
}
