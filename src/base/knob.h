#pragma once
#include <stdlib.h>
__attribute__((weak)) int knob_generation = 1;
#define knob(name, value) ({ static double v_; static int s_; if (s_ != knob_generation) { const char *e_ = getenv(name); v_ = e_ ? atof(e_) : (value); s_ = knob_generation; } v_; })
