# Telling the user of new items in a box's inbox. A guest can make them without end, so a box has a few notices at once
# and then one every few seconds. An item that must wait for its turn is told later, if it still waits.

use settings/kinds settings/read notify/desktop notify/send inbox/items

INBOX_NOTICE_BURST=5
INBOX_NOTICE_SECONDS=15

# By file, the items that the user has been told of.
declare -gA INBOX_TOLD=()
INBOX_NOTICE_CLOCK=0

# inbox_find_untold ARRAY: also forgets the items that have gone.
inbox_find_untold() {
	local -n inbox_untold=$1
	local file items
	inbox_untold=()
	for file in "${!INBOX_TOLD[@]}"; do [[ -e $file ]] || unset 'INBOX_TOLD[$file]'; done
	inbox_list_files items
	for file in "${items[@]}" "$BOX_DATA"/gate/held/*; do [[ -n ${INBOX_TOLD[$file]-} ]] || inbox_untold+=("$file"); done
}

# Pushes that were held before the start are no news.
inbox_pass_over_pushes() {
	local folder
	for folder in "$BOX_DATA"/gate/held/*; do INBOX_TOLD[$folder]=1; done
}

# inbox_offer_host ID SECONDS TITLE BODY: a host's name is all there is to see, so it can be decided from the notice.
inbox_offer_host() {
	local answer=(approve)
	case $(desktop_ask "${@:2}" once='This once' hour='For an hour' always=Always no=No 2>/dev/null || true) in
	once) ;;
	hour) answer+=(--for 1h) ;;
	always) answer+=(--always) ;;
	no) answer=(reject) ;;
	*) return 0 ;;
	esac
	"$AIBOX_ROOT/aibox" -b "$BOX" inbox "${answer[@]}" "$1" --yes
}

# inbox_tell FILE OTHERS: the title is the host's words alone. The settings are read now, so a change needs no restart.
inbox_tell() {
	local kind=box name=$BOX project=$BOX title body
	local -A item=([id]=${1##*/} [kind]=push [title]='')
	[[ -d $1 ]] || inbox_read item "$1" || return 0
	if kind_read_workspace name project; then kind=workspace; fi
	title="aibox: ${INBOX_KIND_WORDS[${item[kind]}]} from $kind '$name' waits for you"
	body="${item[title]:+${item[title]}$'\n'}See: aibox inbox ${item[id]}"
	(($2 == 0)) || body+=$'\n'"$2 more in the inbox."
	config_load
	set -- "$title" "$body" AIBOX_EVENT=inbox "AIBOX_KIND=$kind" "AIBOX_NAME=$name" "AIBOX_PROJECT=$project" AIBOX_HARNESS= "AIBOX_ITEM=${item[id]}"
	if [[ ${item[kind]} == host && ${CONFIG['notify-desktop']} == true ]]; then
		notify_run_command "$@" &
		inbox_offer_host "${item[id]}" "$((item[expires] - EPOCHSECONDS + 1))" "$title" "$body"
	else
		notify_send "$@"
	fi
}

# Tells of as many items as the allowance lets it. Sets the variable to whether any are left.
inbox_tell_news() {
	local files now=$EPOCHSECONDS left
	inbox_find_untold files
	# The second case is a host's clock that was set back.
	if ((INBOX_NOTICE_CLOCK < now || INBOX_NOTICE_CLOCK > now + INBOX_NOTICE_BURST * INBOX_NOTICE_SECONDS)); then INBOX_NOTICE_CLOCK=$now; fi
	for ((left = ${#files[@]}; left > 0 && INBOX_NOTICE_CLOCK - now <= (INBOX_NOTICE_BURST - 1) * INBOX_NOTICE_SECONDS; left--)); do
		INBOX_TOLD[${files[-left]}]=1
		INBOX_NOTICE_CLOCK=$((INBOX_NOTICE_CLOCK + INBOX_NOTICE_SECONDS))
		inbox_tell "${files[-left]}" "$((left - 1))" &
	done
	if ((left)); then printf -v "$1" true; else printf -v "$1" false; fi
}
