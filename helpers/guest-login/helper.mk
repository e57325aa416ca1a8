PROGRAMS += build/bin/aibox-guest-login.so

build/bin/aibox-guest-login.so: helpers/guest-login/preload.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(WERROR) $(HARDENING) $(CFLAGS) -fPIC -shared $(LINK_HARDENING) $(LDFLAGS) -o $@.new $<
	mv -f $@.new $@
