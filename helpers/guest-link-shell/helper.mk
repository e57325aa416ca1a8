PROGRAMS += build/bin/aibox-guest-link-shell.so

build/bin/aibox-guest-link-shell.so: helpers/guest-link-shell/preload.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(WERROR) $(HARDENING) $(CFLAGS) -fPIC -shared $(LINK_HARDENING) $(LDFLAGS) -o $@.new $<
	mv -f $@.new $@
