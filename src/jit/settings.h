/* The settings that force a runtime to tier differently, and how its log shows that they did. */
#pragma once

#include "jit/runtime.h"
#include "model/subject.h"

typedef enum {
    PROOF_ABSENT,     /* the log no longer has these tiers */
    PROOF_MORE,       /* it has far more compilations in them */
    PROOF_UNCOMPILED, /* it no longer has the hot method */
    PROOF_OTHER_CODE, /* the hot method has another size */
} Proof;

typedef struct {
    RuntimeKind runtime;
    const char *words; /* as the user would type them */
    const char *purpose;
    Proof proof;
    const char *tiers; /* a regular expression for the names of the tiers in the proof */
    bool older;        /* an older runtime's spelling of the one before, to try if that fails */
} TierSetting;

/* Every runtime's, ending with an empty one. */
extern const TierSetting tier_settings[];

/* A copy of the Subject with the setting, or NULL if the setting belongs on a command line that
 * the Subject does not spell out. */
Subject *tier_setting_apply(const TierSetting *setting, const Subject *subject);

typedef enum { EFFECT_SEEN, EFFECT_NOT_SEEN, EFFECT_NOTHING_TO_CHANGE } Effect;

/* Compares a log with the setting to one without. `hot` is a method's identity, or NULL. */
Effect tier_setting_effect(const TierSetting *setting, const JitLog *usual, const JitLog *forced,
                           const char *hot);
