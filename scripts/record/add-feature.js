import { request, respondWithFault } from "../../test/support/demo.js";
import { answer, comment, respondInReview } from "../../test/support/demo-review.js";

/** The change that `npm start -- --demo` plays. It is also the README's animation. */
export async function addFeature({ user, model, camera }) {
  // The scripted model answers at once, so it waits for the camera where a real one would be thinking.
  const [diagnosing, repairing] = [1, 2].map(() => Promise.withResolvers());
  let isDiagnosed = false;
  model.respond(async (asked) => {
    if (asked.system.includes("This step: DIAGNOSE")) {
      await diagnosing.promise;
      isDiagnosed = true;
    } else if (isDiagnosed) await repairing.promise;
    return respondInReview(asked) ?? respondWithFault(asked);
  });

  await user.open("src/task.js");
  await user.type(request);
  await camera.frame(2);
  await user.click("Inspect and propose a contract");
  await user.sees("Review the contract");
  await camera.frame(3.5);
  await camera.sidebar("feature-contract");
  await user.click("Approve and rehearse");
  await user.sees("Finding the cause");
  await camera.frame(2.5);
  diagnosing.resolve();
  await user.sees("Drafting src/task.js");
  await camera.frame(1.5);
  repairing.resolve();
  await user.seesRehearsed("3 drafts");
  await camera.frame(4);
  await user.comment("Not a date", comment);
  await user.sees("Send 1 comment");
  await camera.frame(3);
  await user.click("Send 1 comment");
  await user.seesInThread(answer);
  await user.seesRehearsed("3 drafts");
  await camera.frame(4);
  await camera.window("feature-comment");
  await user.applyAndCommit();
  await user.open("src/task.js");
  await camera.frame(3);
  await camera.saveAnimation("loop");
}
