/* Safety labels. The worst finding decides the label, and each finding as bad is listed. */
#ifndef RSABENCH_SAFETY_H
#define RSABENCH_SAFETY_H

#include "key/shape.h"
#include "text/text.h"

/* The source of a finding that follows from the key's form, and that no paper was read for. */
#define OWN_JUDGEMENT "rsalab's own reasoning, model-labelled and not checked against a source"

const char *safety_name(safety_label label);
/* The label for an attack of 2^strength steps on a key that no standard covers. */
safety_label safety_of_strength(size_t strength);
/* `pattern` gives the reason, as a sentence. */
void safety_add(key_shape *shape, safety_label label, const char *source, const char *pattern, ...)
    FORMATS(4, 5);
/* By the modulus's size and its number of primes, which every variant has. */
void safety_judge_modulus(key_shape *shape);
/* Last of all: a key that no finding counts against is sound only if its variant is standard. */
void safety_judge_form(key_shape *shape);
/* By the attacks on short CRT exponents. */
void safety_judge_short_exponents(key_shape *shape);

#endif
