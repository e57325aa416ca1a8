# The services in "aibox status".

use ports/service-state

services_status_begin() {
	services_ask_guest
}

services_status_json() {
	printf '"services":'
	services_json
}

services_status_text() {
	services_text
}
