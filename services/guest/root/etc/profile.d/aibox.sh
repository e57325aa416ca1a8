# shellcheck shell=sh
# /etc/profile has just reset PATH.
. /run/aibox/enter.sh
