package core

import (
	"fmt"
	"time"

	"steward/harness/snip"
	"steward/store/record"
)

// What the model reads. The harness's own words stand in square brackets, but for the frame of a steered question.
const (
	steeredNote   = "---\n\n[Leave the above for later. Answer only the new message below.]"
	answerNowNote = "[Answer now with what you have. You can finish the work afterwards.]"
	nudgeNote     = "[An answer is owed. Give it now, as text.]"
	endedNote     = "[That background work has ended.]"
	failedNote    = "[The work above ended in an error, and that was reported. Take it up again only if asked.]"

	notStartedResult = "Not started. Call it again if it is still needed."
	cancelledResult  = "Cancelled while it ran. It may have had effects."
	withdrawnResult  = "Cancelled before it was approved. It did not run."
	answerOwedResult = "Refused: someone is waiting for an answer."
	unknownResult    = "Outcome unknown: Steward restarted while this ran. Check its effects before you repeat it."

	timeLayout = "Mon 2006-01-02 15:04 MST"
)

func inputText(in *record.Input, zone *time.Location) string {
	if !steerable(in.Origin) {
		return in.Text
	}
	return fmt.Sprintf("[%s, %s]\n%s", in.Sender, in.At.In(zone).Format(timeLayout), in.Text)
}

func openingNote(t *record.Turn, now time.Time) string {
	switch {
	case t.Steered:
		return steeredNote
	case foreground(t.Origin):
		return ""
	}
	return fmt.Sprintf("[Background work (%s), %s. %s]", t.Kind, now.Format(timeLayout), endingRule(t))
}

// steeredReminder follows a steered question, as steeredNote leads it. Small models report on the background work in
// place of answering if the note names that work or lacks its rule, or if this is in brackets. make eval measures a change.
func steeredReminder(question []*record.Input) string {
	if len(question) > 1 { // a redaction would find only the first one's words here
		return "Answer those messages."
	}
	return fmt.Sprintf("Answer that message: %q", snip.Excerpt(question[0].Text))
}

func endingRule(t *record.Turn) string {
	if private(t.Origin) {
		return "End with your report."
	}
	return "End with a message only if there is something to report; otherwise call silent."
}

func resumingNote(t *record.Turn, prompt string) string {
	if foreground(t.Origin) {
		return fmt.Sprintf("[Back to the request of %s, which is still owed its answer: %q]", t.Sender, snip.Excerpt(prompt))
	}
	return fmt.Sprintf("[Back to the background work (%s): %q. Go on from where it was. %s]", t.Kind, snip.Excerpt(prompt), endingRule(t))
}

func continuationText(sender record.UserID, prompt string) string {
	return fmt.Sprintf("Finish what is left of the request of %s: %q", sender, snip.Excerpt(prompt))
}

func cancelledNote(t *record.Turn, prompt string) string {
	if foreground(t.Origin) {
		return fmt.Sprintf("[%s cancelled the request %q. Do no more for it.]", t.Sender, snip.Excerpt(prompt))
	}
	return fmt.Sprintf("[The background work (%s) was stopped. Take it up again only if asked.]", t.Kind)
}

func flawedResult(flaw string) string { return "Not run: " + flaw }

func detachedResult(job record.CallID) string {
	return fmt.Sprintf("Still running, as job %d. Its result will come as a message. Do not start it again.", job)
}

func heldResult(job record.CallID) string {
	return fmt.Sprintf("Waiting for an admin's approval, as job %d. Its result will come as a message. Do not call it again.", job)
}

func jobResultText(job *record.Call, text string, failed bool) string {
	verb := "finished"
	if failed {
		verb = "failed"
	}
	return fmt.Sprintf("[Job %d (%s) %s. Its result:]\n%s", job.ID, job.Tool.Name, verb, text)
}

// What people read.
const (
	stoppedText     = "Stopped."
	interruptedText = "Cancelled: your newer message replaces this one."
	withdrawnText   = "Stopped: a message of this request was deleted."
	noAnswerReason  = "the model gave no answer"
)

var stepLimitReason = fmt.Sprintf("it reached the limit of %d steps. The work so far is kept: ask me to go on", MaxSteps)

func answerText(text string, cutOff bool) string {
	if cutOff {
		return text + "\n\n(Cut off at the model's token limit.)"
	}
	return text
}

// FailureText tells people that work has failed.
func FailureText(o record.Origin, reason string) string {
	if foreground(o) {
		return fmt.Sprintf("I could not answer: %s.", reason)
	}
	return fmt.Sprintf("Background work (%s) failed: %s.", o.Kind, reason)
}

func stoppedWorkText(kind record.Kind) string {
	return fmt.Sprintf("Stopped the background work (%s).", kind)
}
