# A brokered API's profile: one of services/apis, a provider with "api: http", or the second over the first. Each line of
# a file there is a word and its value:
#
#   upstream        the address that the rules' paths start from. "mirror:npm" is the registry of the box's image
#   key             the token's name, if that is not the API's
#   header          the header that carries the token, and the word before it
#   headers         those of the guest that pass, besides the usual ones (helpers/broker/api_forward.c)
#   variables       those that get a placeholder in the guest. With "npmrc true", npm's own settings do too
#   graphql         its path, if that is not a usual one. "none" where "graphql" is only a name, such as a package's
#   keeps-slashes   "true" if the server takes %2F as part of a name
#   page-alias      where its links to a next page lead, if not to the request's own path
#   set             a set's name and one of its rules. "$" is the scope that the user names, or else "scope"

use settings/read net/presets

declare -gA PROFILE=()

api_shipped_names() {
	print_file_names . "$AIBOX_ROOT"/services/apis/*
}

# Prints the name of each API that a box could be given. Needs config_load.
api_print_names() {
	local name providers
	config_list providers providers
	for name in $(api_shipped_names) "${providers[@]}"; do
		if api_exists "$name"; then printf '%s\n' "$name"; fi
	done | sort -u
}

# A model's provider that has a shipped profile's name stays a model's.
api_exists() {
	if [[ -n ${CONFIG[providers.$1.api]-} ]]; then
		[[ ${CONFIG[providers.$1.api]} == http ]]
	else
		[[ $1 =~ ^[a-z0-9_-]+$ && -f $AIBOX_ROOT/services/apis/$1 ]]
	fi
}

api_profile_read_file() {
	local word value
	while read -r word value; do
		case $word in
		'' | '#'*) ;;
		set) PROFILE[set.${value%% *}]+=${value#* }$'\n' ;;
		*) PROFILE[$word]=$value ;;
		esac
	done <"$1"
}

api_profile_read_settings() {
	local word values sets set
	for word in upstream key header graphql; do
		[[ -z ${CONFIG[providers.$1.$word]-} ]] || PROFILE[$word]=${CONFIG[providers.$1.$word]}
	done
	for word in headers variables; do
		config_list values "providers.$1.$word"
		((${#values[@]} == 0)) || PROFILE[$word]=${values[*]}
	done
	config_list sets "providers.$1.sets"
	for set in "${sets[@]}"; do
		config_list values "providers.$1.sets.$set"
		printf -v "PROFILE[set.$set]" '%s\n' "${values[@]}"
	done
}

# api_profile_load NAME: fills PROFILE, which also gets origin, host and base, the parts of upstream. Fails, with the
# reason in PROFILE[fault], if the API cannot be used. Needs config_load.
api_profile_load() {
	local shipped=$AIBOX_ROOT/services/apis/${CONFIG[providers.$1.profile]-$1}
	PROFILE=([key]=$1 [header]='Authorization: Bearer' [fault]="there is no API '$1'")
	api_exists "$1" || return
	if [[ -f $shipped ]]; then
		api_profile_read_file "$shipped"
	elif [[ -n ${CONFIG[providers.$1.profile]-} ]]; then
		PROFILE[fault]="providers.$1.profile names no profile of aibox's"
		return 1
	fi
	# Another server with the same API must not get the first one's token.
	[[ -z ${CONFIG[providers.$1.profile]-} ]] || PROFILE[key]=$1
	api_profile_read_settings "$1"
	if [[ ${PROFILE[upstream]} == mirror:* ]]; then
		PROFILE[fault]="the box's image names no ${PROFILE[upstream]#*:} registry at an https:// address"
		PROFILE[upstream]=$(preset_first_mirror "${PROFILE[upstream]#*:}")
		[[ ${PROFILE[upstream]} == https://* ]] || return
	fi
	[[ ${PROFILE[upstream]%/} =~ ^(https?://([^/]+))(.*)$ ]] || return
	PROFILE[origin]=${BASH_REMATCH[1]} PROFILE[host]=${BASH_REMATCH[2]%:443} PROFILE[base]=${BASH_REMATCH[3]} PROFILE[fault]=''
}

# The loaded profile's, with those for GraphQL last.
api_profile_print_sets() {
	printf '%s\n' "${!PROFILE[@]}" | sed -n 's/^set\.//p' | sort
	[[ ${PROFILE[graphql]-} == none ]] || printf '%s\n' graphql-query graphql-mutation
}

# api_profile_expand RULE: prints a "METHOD PATTERN" line for each call that it allows. Fails for a set that the loaded
# profile lacks, or a scope that does not fit it.
api_profile_expand() {
	local set=${1%%:*} scope=${PROFILE[scope]-} calls
	case $1 in
	*' '*) printf '%s\n' "$1" && return ;;
	graphql-query | graphql-mutation) printf 'graphql %s\n' "${1#*-}" && return ;;
	esac
	calls=${PROFILE[set.$set]-}
	[[ -n $calls ]] || return
	if [[ $1 == *:* ]]; then
		[[ -n $scope && $calls == *'$'* ]] || return
		scope=${1#*:}
		if [[ ${PROFILE['keeps-slashes']-} == true ]]; then scope=${scope//\//%2F}; fi
		# With more or fewer segments, the rest of a rule would name something else.
		[[ ${scope//[!\/]/} == "${PROFILE[scope]//[!\/]/}" && $scope != */ && $scope != *@('*%2F'|'%2F*')* ]] || return
	fi
	[[ -z $scope ]] || calls=${calls//'$'/$scope}
	printf '%s' "$calls"
}
