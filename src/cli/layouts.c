#include "cli/layouts.h"

#include "base/interrupt.h"
#include "explain/layout.h"

const OptionGroup layout_options = {
    "Layouts",
    (const Option[]){
        {"layouts", 0, OPTION_INTEGER, "N",
         "With --build, also compare the sides relinked in N random layouts; 0 for never", NULL, 0,
         100000},
        {0},
    },
};

static guint layouts_asked(const Invocation *invocation)
{
    return arguments_number(invocation->arguments, "layouts");
}

bool layouts_check_options(const Invocation *invocation, GError **error)
{
    guint layouts = layouts_asked(invocation);
    if (layouts == 0)
        return true;
    if (layouts == 1)
        return fail_usage(error,
                          "--layouts needs at least 2 layouts to average over, or 0 for none");
    if (!arguments_given(invocation->arguments, "build"))
        return fail_usage(error, "--layouts needs --build and --run, since it relinks each side");
    if (arguments_given(invocation->arguments, "via"))
        return fail_usage(error, "--layouts works on this machine only, so not with --via");
    return true;
}

LayoutStudy *layouts_study(const Invocation *invocation, const Comparison *as_built, guint side,
                           bool unasked)
{
    const Arguments *arguments = invocation->arguments;
    const Subject *subject = as_built->subjects->pdata[side];
    bool called_for = unasked && subject->recipe->build &&
                      verdict_differs(&as_built->verdicts[side]) &&
                      metric_info(as_built->lab.policy.metric)->feels_placement &&
                      !arguments_given(arguments, "layouts") && !arguments_given(arguments, "via");
    if (interrupt_requested() || (!called_for && layouts_asked(invocation) == 0))
        return NULL;
    return layout_study_run(as_built, side, layouts_asked(invocation));
}

void layouts_report(Invocation *invocation, const Comparison *as_built)
{
    for (guint side = 1; side < as_built->subjects->len && layouts_asked(invocation); side++) {
        invocation_flush(invocation);
        g_autoptr(LayoutStudy) study = layouts_study(invocation, as_built, side, false);
        if (study)
            explain_layouts(invocation->report, study, NULL);
    }
}
