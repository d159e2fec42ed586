worker: yesand run
