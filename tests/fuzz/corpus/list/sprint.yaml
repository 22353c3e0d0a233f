project: pond
story_location: {root}/s
development_status:
  epic-1: done
  1-1-dig: review
  1-2-fill:
    status: backlog
