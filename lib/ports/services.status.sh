# The services in "aibox status".

use ports/listening ports/service-state

services_status_begin() {
	services_ask_guest
}

services_status_json() {
	printf '"services":'
	services_json
	printf ,
	listening_json
}

services_status_text() {
	services_text
	listening_text
}
