web_PACKAGES := jansson
