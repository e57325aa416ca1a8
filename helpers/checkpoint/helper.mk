# A scan lists folders on several cores.
build/obj/helpers/checkpoint/%.o: LANGUAGE += -fopenmp
build/bin/aibox-checkpoint: libraries += -fopenmp
