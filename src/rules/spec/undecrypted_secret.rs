//! SOPS content reaches a Kustomization that has no `decryption`.

use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let drafts = subject.applies().filter_map(|(reached, apply)| {
        let origin = apply.object.encrypted?;
        if reached.unit.policy.decrypts.may_be_on() {
            return None;
        }
        if reached.unit.words.kind == "Application" {
            let id = apply.lasting_id();
            let message =
                format!("{} is encrypted with SOPS, and Argo CD decrypts nothing.", id.in_words());
            let help = "Decrypt it in the build, with a generator such as KSOPS or with a plugin.";
            return Some(reached.draft(message).at(origin, "encrypted").help(help).about(id));
        }
        let effect = match apply.object.halts_without_decryption() {
            true => reached.unit.words.stops,
            false => "Flux will apply the ciphertext, and report no error.",
        };
        let id = apply.lasting_id();
        let message = format!(
            "{} is encrypted with SOPS, but its Kustomization has no `decryption`. {effect}",
            id.in_words()
        );
        let help = "Add `spec.decryption` with `provider: sops` to the Kustomization, or patch it \
                    in. It is not inherited from a parent.";
        let draft = reached
            .draft(message)
            .at(origin, "encrypted")
            .related(reached.unit.origin, "has no `decryption`");
        Some(draft.help(help).about(id))
    });
    drafts.collect()
}
