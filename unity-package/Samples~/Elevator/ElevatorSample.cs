using Tickchart.Generated;
using UnityEngine;

namespace Tickchart.Samples
{
    /// <summary>An elevator with doors and call buttons. The chart decides, and this script only shows it.</summary>
    public sealed class ElevatorSample : MonoBehaviour
    {
        private const int Floors = 4;
        private const float FloorHeight = 2.5f;

        private ElevatorChart elevator;
        private Transform cabin, door;

        private void Awake()
        {
            for (int floor = 0; floor < Floors; floor++) Box("Floor", new Vector3(-3, (floor * FloorHeight) - 1, 0), new Vector3(4, 0.1f, 2));
            cabin = Box("Cabin", Vector3.zero, new Vector3(2, 2, 2));
            door = Box("Door", Vector3.zero, new Vector3(0.6f, 0.9f, 0.05f));
            door.SetParent(cabin, false);
            door.localPosition = new Vector3(0, 0, -0.55f);

            // In a game, add the component and choose its chart in the inspector.
            var component = cabin.gameObject.AddComponent<TickchartComponent>();
            component.Chart = Resources.Load<TickchartAsset>("elevator");
            elevator = new ElevatorChart(component);
            elevator.OnEnter(ElevatorChart.State.Stopped, () => Debug.Log($"Ding: floor {elevator.Floor}"));
        }

        private void Update()
        {
            // The chart takes a second for each floor, and half a second to close the doors.
            int next = elevator.Floor + (elevator.IsActive(ElevatorChart.State.Moving) ? elevator.Direction : 0);
            cabin.position = Vector3.MoveTowards(cabin.position, new Vector3(0, next * FloorHeight, 0), FloorHeight * Time.deltaTime);
            var doorPlace = new Vector3(elevator.DoorsOpen ? 0.6f : 0, 0, -0.55f);
            door.localPosition = Vector3.MoveTowards(door.localPosition, doorPlace, 1.2f * Time.deltaTime);
        }

        private void OnGUI()
        {
            for (int floor = Floors - 1; floor >= 0; floor--)
            {
                if (GUILayout.Button($"Floor {floor}")) elevator.SendCall(floor);
            }
            elevator.Blocked = GUILayout.Toggle(elevator.Blocked, "Block the doors");
        }

        private static Transform Box(string label, Vector3 position, Vector3 size)
        {
            Transform box = GameObject.CreatePrimitive(PrimitiveType.Cube).transform;
            (box.name, box.position, box.localScale) = (label, position, size);
            return box;
        }
    }
}
