/* The words that plans use, in the languages in which they are commonly written: alternatives for regular expressions.
 */
#pragma once

/* clang-format off */
#define PHASE_WORDS \
	"phase|stage|step|milestone|sprint|iteration|week|day|fase|etapa|passo|paso|semana|d[ií]a|[ée]tape|semaine|" \
	"schritt|woche|meilenstein|stap|faza|fáze|etap|krok|aşama|tahap|giai đoạn|bước|этап|фаза|шаг|день|неделя|" \
	"етап|крок|阶段|階段|步骤|步驟|里程碑|フェーズ|ステップ|단계"

#define TASK_WORDS \
	"task|story|tarefa|tarea|tâche|aufgabe|attività|taak|zadanie|görev|задача|任务|任務|タスク|작업|태스크"

#define DONE_PATTERN \
	"(?:done|completed?|finished|conclu[ií]d[ao]|complet(?:ad|at)?[ao]|finalizad[ao]|terminad[ao]|hech[ao]|" \
	"feit[ao]|fatto|resuelt[ao]|resolvid[ao]|cerrad[ao]|fechad[ao]|terminée?|terminé\\(e\\)|fait|erledigt|fertig|" \
	"abgeschlossen|geschlossen|gereed|voltooid|gotowe|готово|выполнен[оа]?|заверш[её]н[оа]?|закрыт[оа]?|" \
	"已?完成|完了|완료)"

#define DROPPED_PATTERN \
	"(?:deferred|postponed|cancell?ed|skipped|dropped|descoped|obsolete|won'?t (?:do|fix)|cancelad[ao]|" \
	"adiad[ao]|aplazad[ao]|pospuest[ao]|annulée?|reportée?|abgebrochen|verschoben|zurückgestellt|" \
	"отмен[её]н[оа]?|отложен[оа]?|已?取消|延后|暂缓|中止|見送り|취소|보류)"

/* A heading over boxes that say when work is done, and are not the work. */
#define CRITERIA_HEADING \
	"(?i)(?:success|acceptance|exit|completion) (?:criteria|checklist)|success metrics|definition of done|" \
	"smoke[ -]?test|done when|crit[éeè]r\\w+ d[e'’i]|defini\\w+ de (?:pronto|hecho|terminado)|" \
	"(?:akzeptanz|abnahme|erfolgs)kriterien|критери[ий]|(?:验收|驗收)(?:标准|標準|条件|清单)|" \
	"成功标准|成功指标|完成标准|受け入れ(?:基準|条件)|完了(?:条件|基準)|완료 (?:기준|조건)"

/* The same, more loosely: enough to set boxes apart from the phases around them. */
#define VERIFYING_HEADING CRITERIA_HEADING "|v[eé]rif|valida|checkpoint|проверк|验收|驗收|验证|検証|動作確認|검증"
/* clang-format on */
