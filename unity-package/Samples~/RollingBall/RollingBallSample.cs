using Tickchart.Generated;
using UnityEngine;

namespace Tickchart.Samples
{
    /// <summary>A physics ball that holds its speed over slopes and steps, pushed by a PID chart.</summary>
    public sealed class RollingBallSample : MonoBehaviour
    {
        private const float SectionLength = 12;

        // The slope of each section of the track in degrees, and the step before it.
        private static readonly (float Slope, float Step)[] Track = { (0, 0), (15, 0), (0, 0), (-15, 0), (0, 0.1f), (0, -0.5f) };
        private static readonly Vector3 StartPosition = new Vector3(1, 1, 0);

        private RollingBallChart controller;
        private Rigidbody ball;
        private float trackEnd;

#if UNITY_6000_0_OR_NEWER
        private float Speed => ball.linearVelocity.x;
#else
        private float Speed => ball.velocity.x;
#endif

        private void Awake()
        {
            BuildTrack();
            GameObject sphere = GameObject.CreatePrimitive(PrimitiveType.Sphere);
            (sphere.name, sphere.transform.position) = ("Ball", StartPosition);
            ball = sphere.AddComponent<Rigidbody>();
            ball.maxAngularVelocity = 50;
            ball.interpolation = RigidbodyInterpolation.Interpolate;

            // The chart ticks just before physics: it reads the speed, and its push acts in the same step.
            var component = sphere.AddComponent<TickchartComponent>();
            component.TickMode = TickMode.FixedUpdate;
            component.Chart = Resources.Load<TickchartAsset>("rolling_ball");
            controller = new RollingBallChart(component);
            controller.Actor.BindInput("speed", () => Speed);
            controller.Actor.Ticked += time => ball.AddForce(new Vector3((float)controller.Push, 0, 0));
        }

        private void LateUpdate()
        {
            if (ball.position.x > trackEnd) ball.position = StartPosition;
            if (Camera.main != null) Camera.main.transform.position = ball.transform.position + new Vector3(0, 2, -12);
        }

        private void OnGUI()
        {
            GUILayout.Label($"Speed {Speed:F2} of {controller.TargetSpeed:F2}, push {controller.Push:F1}");
            controller.TargetSpeed = GUILayout.HorizontalSlider((float)controller.TargetSpeed, 0, 10);
        }

        private void BuildTrack()
        {
            Vector3 start = Vector3.zero;
            foreach ((float slope, float step) in Track)
            {
                start += new Vector3(0, step, 0);
                Vector3 along = new Vector3(Mathf.Cos(slope * Mathf.Deg2Rad), Mathf.Sin(slope * Mathf.Deg2Rad), 0) * SectionLength;
                Transform section = GameObject.CreatePrimitive(PrimitiveType.Cube).transform;
                section.position = start + (along * 0.5f);
                section.localScale = new Vector3(SectionLength, 0.1f, 3);
                section.eulerAngles = new Vector3(0, 0, slope);
                start += along;
            }
            trackEnd = start.x - 1;
        }
    }
}
