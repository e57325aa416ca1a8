#: aibox login claude
#: aibox login claude --use key|subscription
#: aibox login claude --remove
#:
#: Keep a Claude subscription token for all boxes and tasks.
#:
#:   --use PAYER   with both a token and an anthropic key, choose which one pays
#:                 for Claude Code
#:   --remove      forget the token
#:
#: Make the token with 'claude setup-token', on the host or in a box, and paste it
#: at the hidden prompt or pipe it in. Unlike an API key, this token can be read by
#: every box, and no cap applies to it.
#:
#:   aibox exec -t claude setup-token
#:   aibox login claude

use base/options keys/payer keys/store box/apply-settings

cmd_login() {
	options_read '--use= --remove' "$@"
	# A stray argument may be the token, so it is not repeated.
	[[ ${OPERANDS[*]} == claude ]] ||
		usage_error "the one login is 'aibox login claude'; its token goes in at the prompt or on stdin"
	case ${!OPTIONS[*]} in
	'') login_save ;;
	--use) login_use "${OPTIONS['--use']}" ;;
	--remove) login_remove ;;
	*) usage_error "give just one of --use and --remove" ;;
	esac
	payer_announce_claude
	live_apply_all
}

login_save() {
	if interactive; then
		note "Make a token with 'claude setup-token'. Without Claude Code on the host:" "aibox exec -t claude setup-token"
	fi
	secret_ask 'subscription token'
	if [[ $SECRET == sk-ant-api* ]]; then
		die "that is an API key, which no box should see, so nothing was saved" "save it with: aibox key set anthropic"
	fi
	# Renewing a token keeps the user's choice of payer.
	login_is_set claude || secret_save claude.payer choice subscription
	secret_save claude.login token "$SECRET"
	note 'Saved the subscription token. Unlike an API key, every box can read it.'
}

login_use() {
	case $1 in
	key) key_is_set anthropic || die "no key is set for anthropic" "set one: aibox key set anthropic" ;;
	subscription) login_is_set claude || die "no subscription token is saved" "save one: aibox login claude" ;;
	*) usage_error "--use takes 'key' or 'subscription'" ;;
	esac
	secret_save claude.payer choice "$1"
}

login_remove() {
	login_is_set claude || die "no subscription token is saved"
	rm -f -- "$KEYS_DIR"/claude.{login,payer}
	note 'Removed the subscription token. A box that copied it can use it until you revoke it in your Claude account.'
}
