/* Prints the safety label and source of a variant whose author said nothing of safety. */
#include "key/safety.h"
#include "text/report.h"
#include "variants/variant.h"

int rsabench_main(int argc, char **argv) {
    static const variant newcomer = {.name = "newcomer"};
    static key_shape shape = {.variant = &newcomer};
    variant_describe(&shape, text_equal(argv[argc - 1], "short") ? 512 : 2048);
    report("%s; %s", safety_name(shape.safety.label), shape.safety.source);
    return 0;
}
