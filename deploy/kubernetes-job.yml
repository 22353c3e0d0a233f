# One goal as one Job, for Kubernetes 1.31 or later. Set the image, the repository and the contract.
# The image holds raphael's package, the agent and the project's tools.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fix-parser
spec:
  accessModes: [ReadWriteOncePod]
  resources:
    requests:
      storage: 10Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fix-parser
spec:
  backoffLimit: 3 # for crashes; the goal's own limits hold across all pods
  podReplacementPolicy: Failed # the next pod waits until the last has gone
  podFailurePolicy:
    rules:
      # Bad input, a damaged state, an outcome or a question for a person: another pod would change nothing.
      - action: FailJob
        onExitCodes:
          containerName: goal
          operator: In
          values: [2, 3, 10, 11, 12, 13]
      # An eviction is no failure of the goal.
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      shareProcessNamespace: true # so that the pause container reaps what agents leave behind
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
      containers:
        - name: goal
          image: registry.example.com/your-project-with-raphael
          command: [/usr/share/raphael/deploy/kubernetes-start.sh]
          args: [https://git.example.com/your/project.git, /goal/project, --contract, goals/fix-parser.json]
          env:
            - name: HOME
              value: /goal
            - name: RAPHAEL_AGENT
              value: claude
          envFrom:
            - secretRef:
                name: agent-credentials
          volumeMounts:
            - name: goal
              mountPath: /goal
      volumes:
        - name: goal
          persistentVolumeClaim:
            claimName: fix-parser
